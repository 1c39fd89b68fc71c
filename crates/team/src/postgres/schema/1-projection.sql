-- What git has shared, for queries. In each table `print` is a digest of the rest of its row.

CREATE TABLE @s.stamp (
    is_only boolean PRIMARY KEY DEFAULT true CHECK (is_only),
    revision bigint NOT NULL DEFAULT 0,
    chain bigint NOT NULL DEFAULT 0,
    chain_hash text NOT NULL DEFAULT encode(sha256(''), 'hex'),
    -- That of `structure`, and how many commits it has in its history.
    commit text,
    commits bigint NOT NULL DEFAULT 0
);
INSERT INTO @s.stamp DEFAULT VALUES;

CREATE TABLE @s.entries (
    key text PRIMARY KEY, print text NOT NULL,
    kind text NOT NULL, status text NOT NULL, receipt text NOT NULL, text text, expires date
);
CREATE TABLE @s.bindings (
    key text PRIMARY KEY, print text NOT NULL,
    entry text NOT NULL, scope text NOT NULL, kind text NOT NULL
);
CREATE TABLE @s.structure (
    key text PRIMARY KEY, print text NOT NULL,
    scope text NOT NULL, parent text NOT NULL, kind text NOT NULL, line integer
);
CREATE TABLE @s.signals (
    key text PRIMARY KEY, print text NOT NULL,
    kind text NOT NULL, source text NOT NULL, count bigint NOT NULL, open bigint NOT NULL,
    severity integer NOT NULL, proposal text
);
CREATE TABLE @s.positions (
    key text PRIMARY KEY, print text NOT NULL,
    parent text, owner text, holders text[] NOT NULL
);
CREATE TABLE @s.people (
    key text PRIMARY KEY, print text NOT NULL,
    email text NOT NULL, owner text, has_retired boolean NOT NULL
);
CREATE TABLE @s.disclosures (
    key text PRIMARY KEY, print text NOT NULL,
    person text NOT NULL, data text NOT NULL, receipt text, purpose text NOT NULL
);
CREATE TABLE @s.redactions (key text PRIMARY KEY, print text NOT NULL);

-- By the text and not by the entry, and for each model, so servers with two models do not fight.
CREATE TABLE @s.vectors (
    model text, receipt text, embedding vector NOT NULL, PRIMARY KEY (model, receipt)
);

-- `changes` has, for each table, the keys that are `gone` and the rows that are `new`.
CREATE FUNCTION @s.project(
    from_revision bigint, to_chain bigint, to_chain_hash text, to_commit text, to_commits bigint,
    changes jsonb
) RETURNS void LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    one text;
BEGIN
    UPDATE @s.stamp
    SET revision = revision + 1, chain = to_chain, chain_hash = to_chain_hash,
        commit = to_commit, commits = to_commits
    WHERE revision = from_revision;
    IF NOT FOUND THEN
        PERFORM @s.refuse('TN001', 'another server has projected');
    END IF;
    FOREACH one IN ARRAY ARRAY[
        'entries', 'bindings', 'structure', 'signals', 'positions', 'people', 'disclosures', 'redactions'
    ] LOOP
        CONTINUE WHEN NOT changes ? one;
        EXECUTE format('DELETE FROM @s.%I WHERE key IN (SELECT jsonb_array_elements_text($1))', one)
        USING changes->one->'gone';
        EXECUTE format('INSERT INTO @s.%1$I SELECT * FROM jsonb_populate_recordset(NULL::@s.%1$I, $1)', one)
        USING changes->one->'new';
    END LOOP;
    DELETE FROM @s.receipts WHERE digest IN (SELECT key FROM @s.redactions);
    DELETE FROM @s.sealed WHERE receipt IN (SELECT key FROM @s.redactions);
    DELETE FROM @s.vectors v WHERE NOT EXISTS (
        SELECT FROM @s.entries e WHERE e.receipt = v.receipt AND e.text IS NOT NULL);
END $$;

CREATE FUNCTION @s.embed(rows jsonb)
RETURNS void LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    -- So that no vector arrives after the redaction of its text.
    PERFORM FROM @s.stamp FOR SHARE;
    INSERT INTO @s.vectors SELECT * FROM jsonb_populate_recordset(NULL::@s.vectors, rows)
    WHERE receipt IN (SELECT receipt FROM @s.entries WHERE text IS NOT NULL)
    ON CONFLICT DO NOTHING;
END $$;
