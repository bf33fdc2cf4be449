"""The actions of menus and tool bars, grouped by what they work on."""
