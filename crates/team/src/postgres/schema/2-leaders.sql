-- The lease of each owner's leader. The record's own team has the empty name.
CREATE TABLE @s.leaders (owner text PRIMARY KEY, lease text NOT NULL CHECK (length(lease) <= 4096));

-- Replaces a lease that is still as its caller read it. Once the ledger is closed, leases are in git.
CREATE FUNCTION @s.swap_lease(of_owner text, old text, new text)
RETURNS boolean LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF NOT (SELECT is_open FROM @s.head) THEN
        PERFORM @s.refuse('TN003', 'the ledger is closed');
    ELSIF EXISTS (
        SELECT FROM @s.logins l
        WHERE l.login = session_user AND l.is_bound AND coalesce(l.owner, '') <> of_owner
    ) THEN
        PERFORM @s.refuse('TN003', 'this login is bound to another owner');
    END IF;
    PERFORM set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off';
    IF old IS NULL THEN
        INSERT INTO @s.leaders VALUES (of_owner, new) ON CONFLICT DO NOTHING;
    ELSE
        UPDATE @s.leaders SET lease = new WHERE owner = of_owner AND lease = old;
    END IF;
    -- Also true for a call that is sent again.
    RETURN EXISTS (SELECT FROM @s.leaders WHERE owner = of_owner AND lease = new);
END $$;
