-- Run after every migration. No role is given a right to write a table.

DO $$
DECLARE
    role text;
BEGIN
    -- Roles belong to the cluster, so a restored or a second database finds them there.
    FOREACH role IN ARRAY ARRAY['@s_reader', '@s_writer', '@s_server'] LOOP
        IF to_regrole(role) IS NULL THEN
            EXECUTE format('CREATE ROLE %I NOLOGIN', role);
        END IF;
    END LOOP;
    IF NOT pg_has_role('@s_writer', '@s_reader', 'member') THEN
        GRANT @s_reader TO @s_writer;
        GRANT @s_writer TO @s_server;
    END IF;
END $$;

REVOKE ALL ON ALL FUNCTIONS IN SCHEMA @s FROM PUBLIC;
REVOKE ALL ON ALL TABLES IN SCHEMA @s FROM PUBLIC;
GRANT USAGE ON SCHEMA @s TO @s_reader;
GRANT SELECT ON ALL TABLES IN SCHEMA @s TO @s_reader;
REVOKE SELECT ON @s.sealed FROM @s_reader;
GRANT EXECUTE ON FUNCTION @s.tip, @s.key_id TO @s_reader;
GRANT EXECUTE ON FUNCTION @s.turn, @s.append, @s.seal, @s.unseal TO @s_writer;
GRANT EXECUTE ON FUNCTION @s.project, @s.embed, @s.swap_lease TO @s_server;
