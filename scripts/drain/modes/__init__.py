"""The entry points: `terminate` for the drain's document, and `stay` for a quiet, a resume and a deploy's hooks."""
