-- The columns go with migration 55.
SELECT;
