-- `@s` stands for the record's schema, whose name also starts those of its roles.

-- One row. It changes only with an adoption, an abandonment, or when git has moved on.
CREATE TABLE @s.head (
    is_only boolean PRIMARY KEY DEFAULT true CHECK (is_only),
    epoch bigint NOT NULL,
    is_open boolean NOT NULL,
    -- Every later row comes after this many lines of the chain in git, which have this hash.
    chain bigint NOT NULL,
    chain_hash text NOT NULL
);
INSERT INTO @s.head VALUES (true, 0, false, 0, encode(sha256(''), 'hex'));

CREATE TABLE @s.kinds (kind text PRIMARY KEY, home text NOT NULL CHECK (home IN ('git', 'ledger')));

CREATE TABLE @s.events (
    place bigint PRIMARY KEY,
    id text NOT NULL,
    -- The running hash of the ids up to this one.
    hash text NOT NULL,
    kind text NOT NULL,
    entity text NOT NULL,
    person text NOT NULL,
    agent text NOT NULL,
    request text NOT NULL,
    line bytea NOT NULL,
    login name NOT NULL DEFAULT session_user,
    taken timestamptz NOT NULL DEFAULT now()
);
CREATE UNIQUE INDEX requests ON @s.events (request COLLATE "C", person COLLATE "C", agent COLLATE "C");

CREATE TABLE @s.leases (
    task text COLLATE "C" PRIMARY KEY,
    token bigint NOT NULL,
    person text NOT NULL,
    until timestamptz NOT NULL,
    is_held boolean NOT NULL
);

CREATE TABLE @s.receipts (digest text COLLATE "C" PRIMARY KEY, body bytea NOT NULL);

-- With `person` a login writes only in that name, and with `is_bound` only for members of `owner`.
CREATE TABLE @s.logins (
    login name PRIMARY KEY,
    name text NOT NULL,
    role text NOT NULL,
    person text,
    email text,
    is_bound boolean NOT NULL,
    owner text
);

CREATE FUNCTION @s.tip(OUT place bigint, OUT hash text) LANGUAGE sql STABLE AS $$
    (SELECT e.place, e.hash FROM @s.events e ORDER BY e.place DESC LIMIT 1)
    UNION ALL SELECT 0, encode(sha256(''), 'hex') LIMIT 1
$$;

-- The writers' one lock, until the transaction ends. A writer that hangs or is cut off loses it
-- before the next one gives up waiting.
CREATE FUNCTION @s.turn() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM set_config('idle_in_transaction_session_timeout', '10s', true);
    PERFORM pg_advisory_xact_lock(hashtextextended('@s', 0));
END $$;

CREATE FUNCTION @s.refuse(code text, why text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION USING ERRCODE = code, MESSAGE = why;
END $$;

-- Keeps the lease of a task in step with one event, and with `is_strict` refuses a stale one.
CREATE FUNCTION @s.fence(event jsonb, is_strict boolean) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    kind text := event->>'kind';
    actor text := event#>>'{actor,person}';
    named bigint := event#>>'{body,lease}';
    lease @s.leases;
    is_allowed boolean;
BEGIN
    SELECT * INTO lease FROM @s.leases WHERE task = event->>'entity';
    is_allowed := CASE
        -- An attempt can also end by an event that names no lease, as when it overruns its budget.
        WHEN kind = 'attempt.claimed' THEN named IS NOT NULL AND (
            lease.task IS NULL OR named > lease.token OR NOT lease.is_held OR lease.until <= now())
        WHEN kind = 'attempt.expired' THEN
            named = lease.token AND lease.is_held AND lease.until <= clock_timestamp()
        -- A worker that was fenced can still say why.
        WHEN kind IN ('attempt.briefed', 'attempt.remarked') THEN named <= lease.token
        ELSE named = lease.token AND lease.is_held AND lease.person = actor
    END;
    IF is_strict AND is_allowed IS NOT TRUE THEN
        PERFORM @s.refuse('TN004', format('`%s` does not fit lease %s', kind, coalesce(lease.token, 0)));
    END IF;
    IF kind = 'attempt.claimed' THEN
        INSERT INTO @s.leases VALUES (
            event->>'entity', coalesce(named, lease.token + 1, 1), actor,
            (event#>>'{body,until}')::timestamptz, true)
        ON CONFLICT (task) DO UPDATE
        SET token = excluded.token, person = excluded.person, until = excluded.until, is_held = true;
    ELSIF kind = 'attempt.renewed' THEN
        UPDATE @s.leases SET until = (event#>>'{body,until}')::timestamptz WHERE task = lease.task;
    ELSIF kind NOT IN ('attempt.briefed', 'attempt.remarked') THEN
        UPDATE @s.leases SET is_held = false WHERE task = lease.task;
    END IF;
END $$;

-- Adds a row after the one at `place` with `hash`, and gives the new hash.
CREATE FUNCTION @s.take(place bigint, hash text, id text, line bytea, event jsonb, is_strict boolean)
RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    after text := encode(sha256(convert_to(hash || E'\n' || id, 'UTF8')), 'hex');
BEGIN
    IF event->>'kind' LIKE 'attempt.%' OR event->>'kind' = 'change.submitted' THEN
        PERFORM @s.fence(event, is_strict);
    END IF;
    INSERT INTO @s.events (place, id, hash, kind, entity, person, agent, request, line) VALUES (
        place + 1, id, after, event->>'kind', event->>'entity', event#>>'{actor,person}',
        coalesce(event#>>'{actor,agent}', ''), event->>'request', line);
    RETURN after;
END $$;

-- The one way in. It adds all of `lines` after row `revision`, or none of them.
CREATE FUNCTION @s.append(
    for_epoch bigint, revision bigint, revision_hash text, to_chain bigint, to_chain_hash text,
    lines bytea[], bodies bytea[]
) RETURNS void LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    at record;
    known record;
    one bytea;
    raw text;
    event jsonb;
    actor text;
    why text;
BEGIN
    PERFORM pg_advisory_xact_lock(hashtextextended('@s', 0));
    SELECT h.*, m.record, e.place, e.hash, l.person, l.is_bound, l.owner INTO at
    FROM @s.head h CROSS JOIN @s.meta m
    LEFT JOIN (SELECT place, hash FROM @s.events ORDER BY place DESC LIMIT 1) e ON true
    LEFT JOIN @s.logins l ON l.login = session_user;
    IF at.place IS NULL THEN
        at.place := 0;
        at.hash := encode(sha256(''), 'hex');
    END IF;
    IF at.epoch <> for_epoch OR at.place <> revision OR at.hash <> revision_hash THEN
        -- Its answer was lost, and it is sent again.
        IF at.epoch = for_epoch AND cardinality(lines) > 0 AND lines = ARRAY(
            SELECT line FROM @s.events WHERE place > revision ORDER BY place LIMIT cardinality(lines))
        THEN
            RETURN;
        END IF;
        PERFORM @s.refuse('TN001', 'the ledger has moved');
    ELSIF NOT at.is_open THEN
        PERFORM @s.refuse('TN002', 'the ledger is closed');
    ELSIF current_setting('transaction_isolation') <> 'read committed' THEN
        PERFORM @s.refuse('TN003', 'an append must see what was committed before it');
    ELSIF current_setting('synchronous_commit') = 'off' THEN
        PERFORM set_config('synchronous_commit', 'on', true);
    END IF;

    FOREACH one IN ARRAY lines LOOP
        IF length(one) > 262144 OR position('\x0a'::bytea IN one) > 0 THEN
            PERFORM @s.refuse('TN003', 'an event is one line of at most 256 KiB');
        END IF;
        raw := convert_from(one, 'UTF8')::json->'event';
        event := raw::jsonb;
        actor := event#>>'{actor,person}';
        SELECT
            (SELECT home FROM @s.kinds WHERE kind = event->>'kind') AS home,
            EXISTS (SELECT FROM @s.events WHERE request COLLATE "C" = event->>'request'
                AND person COLLATE "C" = actor
                AND agent COLLATE "C" = coalesce(event#>>'{actor,agent}', '')) AS is_used,
            p.has_retired, p.owner
        INTO known FROM (SELECT) one LEFT JOIN @s.people p ON p.key = actor;
        why := CASE
            WHEN event->>'record' IS DISTINCT FROM at.record THEN 'it is of another record'
            WHEN known.home IS DISTINCT FROM 'ledger' THEN 'its kind does not live in the ledger'
            WHEN actor IS NULL OR event->>'entity' IS NULL OR event->>'request' IS NULL
                OR event->>'across' IS NULL OR event->>'time' IS NULL THEN 'its envelope is incomplete'
            WHEN at.person <> actor THEN 'this login writes for another person'
            WHEN at.is_bound AND at.owner IS DISTINCT FROM known.owner
                THEN 'this login writes for the members of another owner'
            -- What a worker spent before its person retired is still counted.
            WHEN known.has_retired AND event->>'kind' <> 'model.called' THEN 'its author has retired'
            WHEN known.is_used THEN 'its request id is used'
            WHEN (event->>'time')::timestamptz > clock_timestamp() + interval '2 seconds'
                THEN 'its time is ahead of the database''s clock'
        END;
        IF why IS NOT NULL THEN
            PERFORM @s.refuse('TN003', why);
        ELSIF (event->>'across')::bigint NOT BETWEEN at.chain AND to_chain THEN
            PERFORM @s.refuse('TN001', 'its writer had not seen all that the ledger follows');
        END IF;
        at.hash := @s.take(at.place, at.hash, encode(sha256(convert_to(raw, 'UTF8')), 'hex'), one, event, true);
        at.place := at.place + 1;
    END LOOP;

    IF to_chain > at.chain THEN
        UPDATE @s.head SET chain = to_chain, chain_hash = to_chain_hash;
    END IF;
    IF cardinality(bodies) > 0 THEN
        IF cardinality(lines) = 0 OR EXISTS (SELECT FROM unnest(bodies) body WHERE length(body) > 8388608) THEN
            PERFORM @s.refuse('TN003', 'a receipt comes with an event, and has at most 8 MiB');
        END IF;
        INSERT INTO @s.receipts
        SELECT digest, body FROM unnest(bodies) body, encode(sha256(body), 'hex') digest
        WHERE NOT EXISTS (SELECT FROM @s.redactions WHERE key = digest)
        ON CONFLICT DO NOTHING;
    END IF;
END $$;

-- For the admin: copies of events that git has, after row `revision`. A later epoch starts afresh.
CREATE FUNCTION @s.copy(for_epoch bigint, revision bigint, ids text[], lines bytea[])
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    at record;
BEGIN
    PERFORM @s.turn();
    IF for_epoch > (SELECT epoch FROM @s.head) THEN
        IF (SELECT is_open AND chain > 0 FROM @s.head) THEN
            PERFORM @s.refuse('TN003', 'it has the only copy of a ledger that was given up for lost');
        END IF;
        TRUNCATE @s.events, @s.leases, @s.receipts;
        UPDATE @s.head SET epoch = for_epoch, is_open = true, chain = 0, chain_hash = encode(sha256(''), 'hex');
    END IF;
    SELECT * INTO at FROM @s.head, @s.tip();
    IF at.epoch <> for_epoch OR at.place <> revision OR at.chain > 0 THEN
        PERFORM @s.refuse('TN001', 'the ledger has moved');
    END IF;
    FOR n IN 1..cardinality(lines) LOOP
        -- PostgreSQL's text cannot hold a NUL, and no column needs one.
        at.hash := @s.take(at.place + n - 1, at.hash, ids[n], lines[n],
            replace(convert_from(lines[n], 'UTF8'), '\u0000', '\ufffd')::jsonb->'event', false);
    END LOOP;
END $$;
