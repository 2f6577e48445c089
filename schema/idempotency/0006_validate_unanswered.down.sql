-- A constraint that has been validated can stay so.
SELECT
