"""What people read: the verdict, the player and the tabs, for the page and the report alike."""
