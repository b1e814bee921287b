"""Alembic's migrations. To change the schema, add a script, and never edit a released one."""
