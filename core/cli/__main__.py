"""`python -m rakelight.core.cli`, for when the scripts' folder is not on the path."""

from rakelight.core.cli import main

if __name__ == "__main__":
    main()
