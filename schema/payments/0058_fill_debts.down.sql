-- The column goes with migration 55.
SELECT;
