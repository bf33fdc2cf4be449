"""What an export holds, and the writers of those formats whose reader does not write them."""
