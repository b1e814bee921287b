"""The store: a database of the server's decisions, and of the moderators' verdicts on them.

A *decision* (allow, review or block) is automatic. A *verdict* (publish or remove) is a person's.
`tables` has the schema, `store.Store` opens it, and most other modules have one kind of query.
"""
