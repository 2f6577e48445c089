-- Package idemtest installs this in a test's database. It fails the next commit that has a key, as a serialisation failure does.
CREATE SCHEMA idemtest;
CREATE SEQUENCE idemtest.commits; -- no rollback undoes a sequence

CREATE FUNCTION idemtest.fail_once() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER AS $$
BEGIN
    IF nextval('idemtest.commits') = 1 THEN
        RAISE serialization_failure USING MESSAGE = 'idemtest has failed this commit on purpose';
    END IF;
    RETURN NULL;
END $$;

CREATE CONSTRAINT TRIGGER fail_once AFTER INSERT ON idempotency.keys INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION idemtest.fail_once();
