-- What every role may do, whatever its name. Each `migrate up` applies this again, since a restore may have left it out.

GRANT SELECT ON payments.compatibility TO PUBLIC;
REVOKE EXECUTE ON ALL FUNCTIONS IN SCHEMA payments FROM PUBLIC; -- they move money with their owner's rights
