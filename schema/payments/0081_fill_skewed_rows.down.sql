-- The table goes with migration 55.
SELECT;
