SET LOCAL lock_timeout = '300ms'; -- give up, rather than queue traffic behind this

-- A migration that earlier programs cannot run on must begin by replacing this view, with its own
-- version. Its down migration puts the earlier number back.
CREATE VIEW payments.compatibility AS SELECT 7::bigint AS oldest_version;

-- Every role that runs a program needs to read it, whatever the role's name.
GRANT SELECT ON payments.compatibility TO PUBLIC;

COMMENT ON VIEW payments.compatibility IS 'Which earlier releases can run on this version of the track.';
COMMENT ON COLUMN payments.compatibility.oldest_version IS 'The oldest version of the track that a program may have been built for.';
