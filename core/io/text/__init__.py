"""Tables and matrices of numbers, as instruments, people and spreadsheets write them."""
