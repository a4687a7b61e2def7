"""The checks behind a report's claims, a module for each threat. `docs/claims.md` has the rules."""
