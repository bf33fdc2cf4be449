"""What a person does with findings: signing them, and carrying decisions to other parts."""
