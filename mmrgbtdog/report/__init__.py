"""What a night's measures become: a page for welfare staff, tables, and agreement with a person."""
