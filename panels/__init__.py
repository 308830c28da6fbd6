"""The Waterworks tab of the sidebar, and the menus. Layout only."""
