"""What people read: tables, progress and scored rows."""
