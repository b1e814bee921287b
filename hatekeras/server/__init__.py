"""The HTTP server of `hatekeras serve`: moderation APIs and review pages for one model.

`app.serve` starts it. The routes are in `apis/` and `pages/`, and they all score through
`service.Service`.
"""
