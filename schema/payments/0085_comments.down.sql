-- The comments do no harm to an earlier version.
SELECT;
