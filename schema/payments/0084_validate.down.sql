-- A constraint that has been validated suits the earlier versions too.
SELECT;
