-- Only its functions reach this table, and what it holds is encrypted with a key from elsewhere.
CREATE TABLE @s.sealed (
    receipt text PRIMARY KEY,
    data text NOT NULL CHECK (data IN ('customer', 'confidential')),
    key_id text NOT NULL,
    body bytea NOT NULL CHECK (length(body) <= 8388608 + 64),
    login name NOT NULL DEFAULT session_user,
    taken timestamptz NOT NULL DEFAULT now()
);

-- All are under one key, so that a writer with a mistyped one is refused.
CREATE FUNCTION @s.key_id() RETURNS text LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
    SELECT key_id FROM @s.sealed LIMIT 1
$$;

CREATE FUNCTION @s.seal(receipt text, data text, key_id text, body bytea)
RETURNS void LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM FROM @s.stamp FOR SHARE;
    IF EXISTS (SELECT FROM @s.redactions WHERE key = receipt) THEN
        PERFORM @s.refuse('TN003', 'the receipt is redacted');
    ELSIF key_id <> @s.key_id() THEN
        PERFORM @s.refuse('TN003', 'its receipts are sealed with another key');
    END IF;
    PERFORM set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off';
    INSERT INTO @s.sealed VALUES (receipt, data, key_id, body) ON CONFLICT DO NOTHING;
END $$;

CREATE INDEX openings ON @s.events (id) WHERE kind = 'receipt.opened';

-- It answers for a `receipt.opened` that this login has committed in the last minute.
CREATE FUNCTION @s.unseal(opening text) RETURNS TABLE (key_id text, body bytea)
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    event @s.events;
    disclosure @s.disclosures;
BEGIN
    -- A row of this very transaction could still be rolled back.
    SELECT * INTO event FROM @s.events e
    WHERE e.kind = 'receipt.opened' AND e.id = opening AND e.login = session_user
        AND e.taken < now() AND e.taken > clock_timestamp() - interval '1 minute';
    IF NOT FOUND THEN
        PERFORM @s.refuse('TN003', 'the read is not recorded');
    END IF;
    SELECT * INTO disclosure FROM @s.disclosures d
    WHERE d.key = convert_from(event.line, 'UTF8')::jsonb#>>'{event,body,disclosure}'
        AND d.person = event.person AND coalesce(d.receipt, event.entity) = event.entity;
    IF NOT FOUND THEN
        PERFORM @s.refuse('TN003', 'its projection has no such disclosure');
    END IF;
    RETURN QUERY SELECT s.key_id, s.body FROM @s.sealed s
    WHERE s.receipt = event.entity AND s.data = disclosure.data;
END $$;
