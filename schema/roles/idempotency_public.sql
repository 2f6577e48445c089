-- What every role may do, whatever its name. Each `migrate up` applies this again, since a restore may have left it out.

GRANT SELECT ON idempotency.compatibility TO PUBLIC;
GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA idempotency TO PUBLIC; -- they have only their caller's rights
