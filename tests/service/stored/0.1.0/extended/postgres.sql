--
-- PostgreSQL database dump
--


-- Dumped from database version 15.18 (Debian 15.18-0+deb12u1)
-- Dumped by pg_dump version 15.18 (Debian 15.18-0+deb12u1)

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

--
-- Name: apalis; Type: SCHEMA; Schema: -; Owner: -
--

CREATE SCHEMA apalis;


--
-- Name: hstore; Type: EXTENSION; Schema: -; Owner: -
--

CREATE EXTENSION IF NOT EXISTS hstore WITH SCHEMA public;


--
-- Name: EXTENSION hstore; Type: COMMENT; Schema: -; Owner: -
--

COMMENT ON EXTENSION hstore IS 'data type for storing sets of (key, value) pairs';


--
-- Name: pgcrypto; Type: EXTENSION; Schema: -; Owner: -
--

CREATE EXTENSION IF NOT EXISTS pgcrypto WITH SCHEMA public;


--
-- Name: EXTENSION pgcrypto; Type: COMMENT; Schema: -; Owner: -
--

COMMENT ON EXTENSION pgcrypto IS 'cryptographic functions';


--
-- Name: generate_ulid(); Type: FUNCTION; Schema: apalis; Owner: -
--

CREATE FUNCTION apalis.generate_ulid() RETURNS text
    LANGUAGE plpgsql
    AS $$
DECLARE
  -- Crockford's Base32
  encoding   BYTEA = '0123456789ABCDEFGHJKMNPQRSTVWXYZ';
  timestamp  BYTEA = E'\\000\\000\\000\\000\\000\\000';
  output     TEXT = '';

  unix_time  BIGINT;
  ulid       BYTEA;
  rand       BYTEA;
BEGIN
  -- 6 timestamp bytes
  unix_time = (EXTRACT(EPOCH FROM CLOCK_TIMESTAMP()) * 1000)::BIGINT;
  timestamp = SET_BYTE(timestamp, 0, (unix_time >> 40)::BIT(8)::INTEGER);
  timestamp = SET_BYTE(timestamp, 1, (unix_time >> 32)::BIT(8)::INTEGER);
  timestamp = SET_BYTE(timestamp, 2, (unix_time >> 24)::BIT(8)::INTEGER);
  timestamp = SET_BYTE(timestamp, 3, (unix_time >> 16)::BIT(8)::INTEGER);
  timestamp = SET_BYTE(timestamp, 4, (unix_time >> 8)::BIT(8)::INTEGER);
  timestamp = SET_BYTE(timestamp, 5, unix_time::BIT(8)::INTEGER);

  -- 10 entropy bytes, taken from a core gen_random_uuid(). Bytes 1-6 and 11-14
  -- of the UUID are fully random (we skip the version/variant bytes at offsets
  -- 7 and 9), preserving the full 80 bits of ULID entropy.
  rand = uuid_send(gen_random_uuid());
  ulid = timestamp || substr(rand, 1, 6) || substr(rand, 11, 4);

  -- Encode the timestamp
  output = output || CHR(GET_BYTE(encoding, (GET_BYTE(ulid, 0) & 224) >> 5));
  output = output || CHR(GET_BYTE(encoding, (GET_BYTE(ulid, 0) & 31)));
  output = output || CHR(GET_BYTE(encoding, (GET_BYTE(ulid, 1) & 248) >> 3));
  output = output || CHR(GET_BYTE(encoding, ((GET_BYTE(ulid, 1) & 7) << 2) | ((GET_BYTE(ulid, 2) & 192) >> 6)));
  output = output || CHR(GET_BYTE(encoding, (GET_BYTE(ulid, 2) & 62) >> 1));
  output = output || CHR(GET_BYTE(encoding, ((GET_BYTE(ulid, 2) & 1) << 4) | ((GET_BYTE(ulid, 3) & 240) >> 4)));
  output = output || CHR(GET_BYTE(encoding, ((GET_BYTE(ulid, 3) & 15) << 1) | ((GET_BYTE(ulid, 4) & 128) >> 7)));
  output = output || CHR(GET_BYTE(encoding, (GET_BYTE(ulid, 4) & 124) >> 2));
  output = output || CHR(GET_BYTE(encoding, ((GET_BYTE(ulid, 4) & 3) << 3) | ((GET_BYTE(ulid, 5) & 224) >> 5)));
  output = output || CHR(GET_BYTE(encoding, (GET_BYTE(ulid, 5) & 31)));

  -- Encode the entropy
  output = output || CHR(GET_BYTE(encoding, (GET_BYTE(ulid, 6) & 248) >> 3));
  output = output || CHR(GET_BYTE(encoding, ((GET_BYTE(ulid, 6) & 7) << 2) | ((GET_BYTE(ulid, 7) & 192) >> 6)));
  output = output || CHR(GET_BYTE(encoding, (GET_BYTE(ulid, 7) & 62) >> 1));
  output = output || CHR(GET_BYTE(encoding, ((GET_BYTE(ulid, 7) & 1) << 4) | ((GET_BYTE(ulid, 8) & 240) >> 4)));
  output = output || CHR(GET_BYTE(encoding, ((GET_BYTE(ulid, 8) & 15) << 1) | ((GET_BYTE(ulid, 9) & 128) >> 7)));
  output = output || CHR(GET_BYTE(encoding, (GET_BYTE(ulid, 9) & 124) >> 2));
  output = output || CHR(GET_BYTE(encoding, ((GET_BYTE(ulid, 9) & 3) << 3) | ((GET_BYTE(ulid, 10) & 224) >> 5)));
  output = output || CHR(GET_BYTE(encoding, (GET_BYTE(ulid, 10) & 31)));
  output = output || CHR(GET_BYTE(encoding, (GET_BYTE(ulid, 11) & 248) >> 3));
  output = output || CHR(GET_BYTE(encoding, ((GET_BYTE(ulid, 11) & 7) << 2) | ((GET_BYTE(ulid, 12) & 192) >> 6)));
  output = output || CHR(GET_BYTE(encoding, (GET_BYTE(ulid, 12) & 62) >> 1));
  output = output || CHR(GET_BYTE(encoding, ((GET_BYTE(ulid, 12) & 1) << 4) | ((GET_BYTE(ulid, 13) & 240) >> 4)));
  output = output || CHR(GET_BYTE(encoding, ((GET_BYTE(ulid, 13) & 15) << 1) | ((GET_BYTE(ulid, 14) & 128) >> 7)));
  output = output || CHR(GET_BYTE(encoding, (GET_BYTE(ulid, 14) & 124) >> 2));
  output = output || CHR(GET_BYTE(encoding, ((GET_BYTE(ulid, 14) & 3) << 3) | ((GET_BYTE(ulid, 15) & 224) >> 5)));
  output = output || CHR(GET_BYTE(encoding, (GET_BYTE(ulid, 15) & 31)));

  RETURN output;
END
$$;


SET default_tablespace = '';

SET default_table_access_method = heap;

--
-- Name: jobs; Type: TABLE; Schema: apalis; Owner: -
--

CREATE TABLE apalis.jobs (
    job bytea NOT NULL,
    id text NOT NULL,
    job_type text NOT NULL,
    status text DEFAULT 'Pending'::text NOT NULL,
    attempts integer DEFAULT 0 NOT NULL,
    max_attempts integer DEFAULT 25 NOT NULL,
    run_at timestamp with time zone DEFAULT now() NOT NULL,
    last_result jsonb,
    lock_at timestamp with time zone,
    lock_by text,
    done_at timestamp with time zone,
    priority integer DEFAULT 0,
    idempotency_key text,
    metadata public.hstore
);


--
-- Name: get_jobs(text, text, integer); Type: FUNCTION; Schema: apalis; Owner: -
--

CREATE FUNCTION apalis.get_jobs(worker_id text, v_job_type text, v_job_count integer DEFAULT 5) RETURNS SETOF apalis.jobs
    LANGUAGE sql
    AS $$
    WITH jobs AS (
        SELECT id
        FROM apalis.jobs
        WHERE
            (
                status = 'Pending'
                OR (
                    status = 'Failed'
                    AND attempts < max_attempts
                )
            )
            AND run_at < now()
            AND job_type = v_job_type
        ORDER BY priority DESC, run_at ASC
        LIMIT v_job_count
        FOR UPDATE SKIP LOCKED
    )
    UPDATE apalis.jobs j
    SET
        status = 'Queued',
        lock_by = worker_id,
        lock_at = now()
    FROM jobs
    WHERE j.id = jobs.id
    RETURNING j.*;
$$;


--
-- Name: notify_new_jobs(); Type: FUNCTION; Schema: apalis; Owner: -
--

CREATE FUNCTION apalis.notify_new_jobs() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF NEW.run_at <= now() THEN
        PERFORM pg_notify(
            'apalis::job::insert',
            json_build_object(
                'job_type', NEW.job_type,
                'id', NEW.id,
                'run_at', NEW.run_at
            )::text
        );
    END IF;
    RETURN NEW;
END;
$$;


--
-- Name: push_job(text, json, text, timestamp with time zone, integer, integer); Type: FUNCTION; Schema: apalis; Owner: -
--

CREATE FUNCTION apalis.push_job(job_type text, job json DEFAULT NULL::json, status text DEFAULT 'Pending'::text, run_at timestamp with time zone DEFAULT now(), max_attempts integer DEFAULT 25, priority integer DEFAULT 0) RETURNS apalis.jobs
    LANGUAGE plpgsql
    AS $$

        DECLARE
            v_job_row apalis.jobs;
            v_job_id text;

        BEGIN
        IF job_type is not NULL and length(job_type) > 512 THEN raise exception 'Job_type is too long (max length: 512).' USING errcode = 'APAJT';
        END IF;

        IF max_attempts < 1 THEN raise exception 'Job maximum attempts must be at least 1.' USING errcode = 'APAMA';
        end IF;

        SELECT
            apalis.generate_ulid() INTO v_job_id;
        INSERT INTO
            apalis.jobs
        VALUES
            (
                job,
                v_job_id,
                job_type,
                status,
                0,
                max_attempts,
                run_at,
                NULL,
                NULL,
                NULL,
                NULL,
                priority
            )
            returning * INTO v_job_row;
            RETURN v_job_row;
END;
$$;


--
-- Name: _sqlx_migrations; Type: TABLE; Schema: apalis; Owner: -
--

CREATE TABLE apalis._sqlx_migrations (
    version bigint NOT NULL,
    description text NOT NULL,
    installed_on timestamp with time zone DEFAULT now() NOT NULL,
    success boolean NOT NULL,
    checksum bytea NOT NULL,
    execution_time bigint NOT NULL
);


--
-- Name: workers; Type: TABLE; Schema: apalis; Owner: -
--

CREATE TABLE apalis.workers (
    id text NOT NULL,
    worker_type text NOT NULL,
    storage_name text NOT NULL,
    layers text DEFAULT ''::text NOT NULL,
    last_seen timestamp with time zone DEFAULT now() NOT NULL,
    started_at timestamp with time zone
);


--
-- Name: _sqlx_migrations; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public._sqlx_migrations (
    version bigint NOT NULL,
    description text NOT NULL,
    installed_on timestamp with time zone DEFAULT now() NOT NULL,
    success boolean NOT NULL,
    checksum bytea NOT NULL,
    execution_time bigint NOT NULL
);


--
-- Name: cache_epoch; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.cache_epoch (
    epoch bigint NOT NULL
);


--
-- Name: character_matrices; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.character_matrices (
    id uuid NOT NULL,
    project_id uuid NOT NULL,
    created_at timestamp with time zone NOT NULL,
    summary text NOT NULL,
    content bytea NOT NULL
);
ALTER TABLE ONLY public.character_matrices ALTER COLUMN content SET STORAGE EXTERNAL;


--
-- Name: datasets; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.datasets (
    id uuid NOT NULL,
    project_id uuid NOT NULL,
    created_at timestamp with time zone NOT NULL,
    n_samples bigint NOT NULL,
    n_features bigint NOT NULL,
    summary text NOT NULL,
    content bytea NOT NULL
);
ALTER TABLE ONLY public.datasets ALTER COLUMN content SET STORAGE EXTERNAL;


--
-- Name: events; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.events (
    id uuid NOT NULL,
    project_id uuid NOT NULL,
    created_at timestamp with time zone NOT NULL,
    key_id uuid NOT NULL,
    key_name text NOT NULL,
    request_id text NOT NULL,
    action text NOT NULL,
    subject_id uuid NOT NULL,
    detail text NOT NULL
);


--
-- Name: job_needs; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.job_needs (
    job_id uuid NOT NULL,
    needed_id uuid NOT NULL
);


--
-- Name: job_records; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.job_records (
    id uuid NOT NULL,
    project_id uuid NOT NULL,
    kind text NOT NULL,
    input_id uuid NOT NULL,
    status text NOT NULL,
    stage text NOT NULL,
    fraction double precision NOT NULL,
    attempts bigint NOT NULL,
    model_id uuid,
    error_code text,
    error_detail text,
    created_at timestamp with time zone NOT NULL,
    started_at timestamp with time zone,
    finished_at timestamp with time zone,
    webhook_url text,
    webhook_status text,
    webhook_attempts bigint DEFAULT 0 NOT NULL,
    webhook_due bigint DEFAULT 0 NOT NULL,
    notices text NOT NULL,
    request text NOT NULL
);


--
-- Name: job_results; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.job_results (
    job_id uuid NOT NULL,
    name text NOT NULL,
    content bytea NOT NULL
);
ALTER TABLE ONLY public.job_results ALTER COLUMN content SET STORAGE EXTERNAL;


--
-- Name: keys; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.keys (
    id uuid NOT NULL,
    project_id uuid NOT NULL,
    name text NOT NULL,
    role text NOT NULL,
    hash bytea NOT NULL,
    created_at timestamp with time zone NOT NULL,
    revoked_at timestamp with time zone
);


--
-- Name: model_names; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.model_names (
    project_id uuid NOT NULL,
    name text NOT NULL,
    last_version bigint NOT NULL,
    promoted_version bigint NOT NULL,
    previous_version bigint
);


--
-- Name: models; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.models (
    id uuid NOT NULL,
    project_id uuid NOT NULL,
    name text NOT NULL,
    version bigint NOT NULL,
    kind text NOT NULL,
    job_id uuid,
    input_id uuid,
    created_at timestamp with time zone NOT NULL,
    description text NOT NULL,
    content bytea NOT NULL
);
ALTER TABLE ONLY public.models ALTER COLUMN content SET STORAGE EXTERNAL;


--
-- Name: prediction_records; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.prediction_records (
    id uuid NOT NULL,
    project_id uuid NOT NULL,
    created_at timestamp with time zone NOT NULL,
    key_id uuid NOT NULL,
    key_name text NOT NULL,
    request_id text NOT NULL,
    model_id uuid NOT NULL,
    model_name text NOT NULL,
    model_version bigint NOT NULL,
    sample_key bytea NOT NULL,
    input_hash text NOT NULL,
    result text NOT NULL
);


--
-- Name: projects; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.projects (
    id uuid NOT NULL,
    name text NOT NULL,
    record_predictions boolean DEFAULT true NOT NULL,
    retention_days bigint,
    webhook_secret text NOT NULL
);


--
-- Name: reports; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.reports (
    model_id uuid NOT NULL,
    content text NOT NULL
);


--
-- Name: tickets; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.tickets (
    project_id uuid NOT NULL,
    key_hash bytea NOT NULL,
    request_hash bytea NOT NULL,
    subject_id uuid NOT NULL,
    created_at timestamp with time zone NOT NULL
);


--
-- Name: trees; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.trees (
    id uuid NOT NULL,
    project_id uuid NOT NULL,
    created_at timestamp with time zone NOT NULL,
    summary text NOT NULL,
    content bytea NOT NULL
);
ALTER TABLE ONLY public.trees ALTER COLUMN content SET STORAGE EXTERNAL;


--
-- Data for Name: _sqlx_migrations; Type: TABLE DATA; Schema: apalis; Owner: -
--

INSERT INTO apalis._sqlx_migrations VALUES (20220530084123, 'jobs workers', '2027-01-08 12:23:37.372969+00', true, '\xd0839c6f57a379769dc27ccd581feb3d2709239c8f138e05271c9e3c760c4517a78a4d8912ab3d63b074b28d15ec74e9', 11371458);
INSERT INTO apalis._sqlx_migrations VALUES (20220709210445, 'add job fn', '2027-01-08 12:23:37.384986+00', true, '\x14f906e53a627f1b27996e74e8e69dbc29ee70519e7af4f0032a27c75ed706a34af8bafecc8f8572855f314cbc5a7ba9', 865343);
INSERT INTO apalis._sqlx_migrations VALUES (20230330210841, 'replace add job fn', '2027-01-08 12:23:37.386151+00', true, '\xd9b6e57e6de60db1647e2447cf36bf0eafbec266f1d482bd196affc97617efbc4c07bad826706c7b3a0b3960cf9f727b', 4265500);
INSERT INTO apalis._sqlx_migrations VALUES (20230408110421, 'drop old push job', '2027-01-08 12:23:37.390752+00', true, '\x3656a91fe9c652ca23df775a601409a9252357f47088d6bcf2025fda2dd67e50c99ad94d1d2ca569c91c343189c58e33', 746941);
INSERT INTO apalis._sqlx_migrations VALUES (20230408234928, 'add get jobs fn ', '2027-01-08 12:23:37.391785+00', true, '\x176c3acaf1097ff45da76d4c746af766640027b6721a056b3fc3fcc4ab8192344920b4415e8dae46f5136ee223ed5f6b', 1494012);
INSERT INTO apalis._sqlx_migrations VALUES (20240225141841, 'replace add job fn remove jid', '2027-01-08 12:23:37.393789+00', true, '\xc53560b7a312915d696ed6c7e18bda478d9bf1278c4d59e3c53b47c45d8a903f089c728a5ff2e131cd5b629cdfe7d4cb', 1443086);
INSERT INTO apalis._sqlx_migrations VALUES (20250210092135, 'include failed in get jobs', '2027-01-08 12:23:37.395599+00', true, '\x810786bd8f1007bf523bec8ed9de0a9ae789e634e5434a1a5cc9c1b766bd758b4d37912ef390dcf95e8de23910eeef55', 765736);
INSERT INTO apalis._sqlx_migrations VALUES (20250223193249, 'fix get jobs conditional', '2027-01-08 12:23:37.396674+00', true, '\xcfda3f3d62b4122b6321af0e45ba162fd3ad5d07f95e4eefe858600551167e31454ebd57d45b62e880336fcfef3ef2a7', 777819);
INSERT INTO apalis._sqlx_migrations VALUES (20250307001101, 'add job priority', '2027-01-08 12:23:37.397731+00', true, '\xb5d318f2da5e909d66db190f58b76ae52f6808733d2a88d180555430d28518fee783fb0ff1e1c37ed1dc79627abd9694', 1159044);
INSERT INTO apalis._sqlx_migrations VALUES (20250404160441, 'cleanup old push jobs fn', '2027-01-08 12:23:37.399188+00', true, '\x962242ef0971de54905cafbdefe26a3c1f32c1c52ef13b6937c2920445b1ce97cd2dcf7db9c293becc95dc55412e7a15', 609132);
INSERT INTO apalis._sqlx_migrations VALUES (20250722071207, 'improve notify', '2027-01-08 12:23:37.400068+00', true, '\xb3a1f712f8fbdfe38004134d8f55e49857b764f3277f38dd9d13299d5e0afbc895005b62fa0355b8a0d8595a38be6db7', 988614);
INSERT INTO apalis._sqlx_migrations VALUES (20251018164839, 'update result', '2027-01-08 12:23:37.401349+00', true, '\xe4e3d1efc77746e4db164b49017c90785613b35520da84f9a5a3f8981d60420d9dec3c94af9e8632ab711ffac7c1e199', 9330039);
INSERT INTO apalis._sqlx_migrations VALUES (20251018164912, 'add metadata', '2027-01-08 12:23:37.411041+00', true, '\x803a4510201392a36e20ef81c9b05230ffa734a292c875f87ea65bc73944642b1d260a38741c4bdb88c0096338c152c0', 768641);
INSERT INTO apalis._sqlx_migrations VALUES (20251018165007, 'move to bytes', '2027-01-08 12:23:37.412099+00', true, '\xdcbb8181c56cc4b9511ddc940f81f5bb9420436d0f4edf1bc9978011324e6b8d5437c50830b8651e2168608d04977272', 9584146);
INSERT INTO apalis._sqlx_migrations VALUES (20251018165033, 'add started at', '2027-01-08 12:23:37.422048+00', true, '\x21b1264f3881a4cf4fb209ff2cc75c21946441691745d7cbc9ab1dd812a1e1c08648e47ea8b4de060784da581dab2246', 715331);
INSERT INTO apalis._sqlx_migrations VALUES (20251018165056, 'queue jobs', '2027-01-08 12:23:37.42306+00', true, '\xdd02b7e9c23a7da0f71bff73b469c51b7305d1830e7f4bd6de083c11315e8492801e242755d9981381760a5ace6d8fe7', 825559);
INSERT INTO apalis._sqlx_migrations VALUES (20251018165121, 'notify run at', '2027-01-08 12:23:37.424171+00', true, '\xa99e6c60687ec15c1bf8132763db63a0d9d18e1ee814527254fc95ee733e65bdf2f0ae64ca86cae0d1f232654d189fda', 977794);
INSERT INTO apalis._sqlx_migrations VALUES (20251225090252, 'include primary keys', '2027-01-08 12:23:37.42546+00', true, '\xfd9f16bd772c5682ecb3f6b0a21efed5581a85316770ab8d620b38346e9319ae239ef784e8eb46735d6be735e7b3b5be', 2268685);
INSERT INTO apalis._sqlx_migrations VALUES (20260508093314, 'idempotency key', '2027-01-08 12:23:37.428034+00', true, '\xf2686534e1abbba2fcde715c1ca724e7937a4e1f49d6a9a462ed4f1c2e8b83518f4f78868a111d6451afba770207c2d0', 1453867);
INSERT INTO apalis._sqlx_migrations VALUES (20260605000000, 'confine generate ulid to apalis', '2027-01-08 12:23:37.429779+00', true, '\xc56dbd61156387934579af19b51ba95bd0cbe203f9528f0cd619c191730788858eca89044a7aa0622d308b9a3028e2c5', 1394946);
INSERT INTO apalis._sqlx_migrations VALUES (20260824233636, 'streamline indices', '2027-01-08 12:23:37.431482+00', true, '\x09c57f5bd9cce210564e8b12da0520289290ad729ef4205cdd55bd2a60ac85f889df8c23b20a4a01d959f0c8b5775a6d', 4621468);
INSERT INTO apalis._sqlx_migrations VALUES (20260826101335, 'metadata hstore', '2027-01-08 12:23:37.436495+00', true, '\xcc38c9e6fd38157b443f6dd584e322405d49dedfd3a60867604102078a99320f97279e6c244cb87f84152ab9be7d41be', 10421166);
INSERT INTO apalis._sqlx_migrations VALUES (20260902075949, 'remove pl in get jobs', '2027-01-08 12:23:37.447392+00', true, '\x0dc0483d69bf530508d451bec9346f7d14be68c37308b130910462d130cab0827eb2825d20072105c83ae3a66ed82c6b', 1066350);


--
-- Data for Name: jobs; Type: TABLE DATA; Schema: apalis; Owner: -
--

INSERT INTO apalis.jobs VALUES ('\x2230316132663534312d323737312d373234372d626361332d32393531343931383934333822', '01MBTM29VMQG6CG9DV8STCYZ24', 'phylocast', 'Done', 1, 2147483647, '2027-01-08 12:23:37+00', '{"Ok": null}', '2027-01-08 12:23:37.596895+00', '01a2f541-2738-772f-af77-395dfa5b0aaf', '2027-01-08 12:23:37.605339+00', 0, NULL, '');
INSERT INTO apalis.jobs VALUES ('\x2230316132663534312d323738382d373665652d613739342d63656537626439343531613222', '01MBTM29WB6BW4PCA8JV6687HH', 'phylocast', 'Done', 1, 2147483647, '2027-01-08 12:23:37+00', '{"Ok": null}', '2027-01-08 12:23:37.619662+00', '01a2f541-2738-772f-af77-395dfa5b0aaf', '2027-01-08 12:23:37.633562+00', 0, NULL, '');
INSERT INTO apalis.jobs VALUES ('\x2230316132663534312d323761352d373164652d613135652d33386333376432306537626122', '01MBTM29X64A79WK7ASHKTTGG3', 'phylocast', 'Done', 1, 2147483647, '2027-01-08 12:23:37+00', '{"Ok": null}', '2027-01-08 12:23:37.643628+00', '01a2f541-2738-772f-af77-395dfa5b0aaf', '2027-01-08 12:23:37.649594+00', 0, NULL, '');
INSERT INTO apalis.jobs VALUES ('\x2230316132663534312d323762392d373464332d393839612d63613033666434613632666622', '01MBTM29XY097PYQQTN0XEFS79', 'phylocast', 'Done', 1, 2147483647, '2027-01-08 12:23:37+00', '{"Ok": null}', '2027-01-08 12:23:37.668154+00', '01a2f541-2738-772f-af77-395dfa5b0aaf', '2027-01-08 12:23:37.673217+00', 0, NULL, '');
INSERT INTO apalis.jobs VALUES ('\x2230316132663534312d323763632d373332312d386233612d30343735313362346632623022', '01MBTM29YFYQ84HDVXQ7VC2TSN', 'phylocast', 'Done', 1, 2147483647, '2027-01-08 12:23:37+00', '{"Ok": null}', '2027-01-08 12:23:37.685679+00', '01a2f541-2738-772f-af77-395dfa5b0aaf', '2027-01-08 12:23:37.688041+00', 0, NULL, '');
INSERT INTO apalis.jobs VALUES ('\x2230316132663534312d323764632d373636362d616433612d61306266656638643133643122', '01MBTM29YXBADXJP6PTJEZ2VCZ', 'phylocast', 'Done', 1, 2147483647, '2027-01-08 12:23:37+00', '{"Ok": null}', '2027-01-08 12:23:37.698052+00', '01a2f541-2738-772f-af77-395dfa5b0aaf', '2027-01-08 12:23:37.701731+00', 0, NULL, '');
INSERT INTO apalis.jobs VALUES ('\x2230316132663534312d323765392d373736332d393231642d37383030663431373230663222', '01MBTM29ZC275PPA1CC5JV7N2G', 'phylocast', 'Done', 1, 2147483647, '2027-01-08 12:23:37+00', '{"Ok": null}', '2027-01-08 12:23:37.715992+00', '01a2f541-2738-772f-af77-395dfa5b0aaf', '2027-01-08 12:23:37.719873+00', 0, NULL, '');
INSERT INTO apalis.jobs VALUES ('\x2230316132663534312d323766612d373330352d626561622d34656634636638343664626322', '01MBTM29ZWSB6P3S652WRDDX5R', 'phylocast', 'Done', 1, 2147483647, '2027-01-08 12:23:37+00', '{"Ok": null}', '2027-01-08 12:23:37.72836+00', '01a2f541-2738-772f-af77-395dfa5b0aaf', '2027-01-08 12:23:37.731184+00', 0, NULL, '');
INSERT INTO apalis.jobs VALUES ('\x2230316132663534312d323830362d373733622d623536392d34646436633233306666653622', '01MBTM2A077H53JEYFEJH02N6A', 'phylocast', 'Done', 1, 2147483647, '2027-01-08 12:23:37+00', '{"Ok": null}', '2027-01-08 12:23:37.73975+00', '01a2f541-2738-772f-af77-395dfa5b0aaf', '2027-01-08 12:23:37.743524+00', 0, NULL, '');
INSERT INTO apalis.jobs VALUES ('\x2230316132663534312d323831332d373561622d393236642d37666335316331643562393922', '01MBTM2A0MNM6NMKC1B0WFJK4Q', 'phylocast', 'Done', 1, 2147483647, '2027-01-08 12:23:37+00', '{"Ok": null}', '2027-01-08 12:23:37.752854+00', '01a2f541-2738-772f-af77-395dfa5b0aaf', '2027-01-08 12:23:37.756173+00', 0, NULL, '');
INSERT INTO apalis.jobs VALUES ('\x2230316132663534312d323831662d373764632d623137612d37336564656364643762346422', '01MBTM2A1006E0B508K1DFMK4Z', 'phylocast', 'Done', 1, 2147483647, '2027-01-08 12:23:37+00', '{"Ok": null}', '2027-01-08 12:23:37.76569+00', '01a2f541-2738-772f-af77-395dfa5b0aaf', '2027-01-08 12:23:37.76785+00', 0, NULL, '');
INSERT INTO apalis.jobs VALUES ('\x2230316132663534312d323861322d373532342d616162642d38643634643638336666643122', '01MBTM2A57Y50XKT7GPYW353XK', 'phylocast', 'Pending', 0, 2147483647, '2027-01-08 12:23:37+00', NULL, NULL, NULL, NULL, 0, NULL, '');
INSERT INTO apalis.jobs VALUES ('\x2230316132663534312d323862372d373165632d386266332d39656565376432663131336422', '01MBTM2A5SP1J8CXEGH8WG7D6W', 'phylocast', 'Pending', 0, 2147483647, '2027-01-08 12:23:37+00', NULL, NULL, NULL, NULL, 0, NULL, '');
INSERT INTO apalis.jobs VALUES ('\x2230316132663534312d323863332d373464642d626661312d65363766336530326436663722', '01MBTM2A64NZJWEXHCCRM5MWJ6', 'phylocast', 'Pending', 0, 2147483647, '2027-01-08 12:23:37+00', NULL, NULL, NULL, NULL, 0, NULL, '');
INSERT INTO apalis.jobs VALUES ('\x2230316132663534312d323863382d373332382d383261652d39343838313334383161386622', '01MBTM2A69XZEY0HDXPN7H8E91', 'phylocast', 'Pending', 0, 2147483647, '2027-01-08 12:23:37+00', NULL, NULL, NULL, NULL, 0, NULL, '');
INSERT INTO apalis.jobs VALUES ('\x2230316132663534312d323863642d373134332d626665642d31626465353638616639633622', '01MBTM2A6FYV5KJXEZ0WTCKS1E', 'phylocast', 'Pending', 0, 2147483647, '2027-01-08 12:23:37+00', NULL, NULL, NULL, NULL, 0, NULL, '');
INSERT INTO apalis.jobs VALUES ('\x2230316132663534312d323864342d373062632d396232662d35643432323764343636626122', '01MBTM2A6NTQE0GMW3ESJSBJKX', 'phylocast', 'Pending', 0, 2147483647, '2027-01-08 12:23:37+00', NULL, NULL, NULL, NULL, 0, NULL, '');
INSERT INTO apalis.jobs VALUES ('\x2230316132663534312d323864382d373263332d623730632d63303164316233636334643722', '01MBTM2A6S1XT8N2CEHZ3TMN65', 'phylocast', 'Pending', 0, 2147483647, '2027-01-08 12:23:37+00', NULL, NULL, NULL, NULL, 0, NULL, '');


--
-- Data for Name: workers; Type: TABLE DATA; Schema: apalis; Owner: -
--

INSERT INTO apalis.workers VALUES ('01a2f541-2738-772f-af77-395dfa5b0aaf', 'phylocast', 'PgStorage', 'tower::limit::concurrency::service::ConcurrencyLimit<apalis_core::worker::lifecycle::LifecycleService<apalis_core::task::task_fn::TaskFn<phylocast::jobs::worker::Worker::run::{{closure}}::{{closure}}, uuid::Uuid, ()>>>', '2027-01-08 12:23:37+00', NULL);


--
-- Data for Name: _sqlx_migrations; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public._sqlx_migrations VALUES (1, 'start', '2027-01-08 12:23:37.4599+00', true, '\x9dc531e28554c1dca33edca4f0a80df265c1b4a5f7d10d6df4ea78f358b601d1f7ce51499d6114c9f901f3a342530111', 54886995);


--
-- Data for Name: cache_epoch; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.cache_epoch VALUES (3);


--
-- Data for Name: character_matrices; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.character_matrices VALUES ('01a2f541-276d-70e8-b63f-2bc1939dfc7d', '00000000-0000-0000-0000-000000000000', '2027-01-08 12:23:37.581752+00', '{"n_taxa":8,"n_characters":24,"taxa":["T0","T1","T2","T3","T4","T5","T6","T7"],"hash":"64565abe24d963cb32e0d0baede7e63c9448a54628677a9d22fd7a0572695db4","notices":[]}', '\x5043434d0108025430025431025432025433025434025435025436025437180100000201300131010008020201010101010102000002013001310100080101020201010101030000020130013101000802020202010101010400000201300131010008010101010202010105000002013001310100080101010101010202060000020130013101000802020101010101010700000201300131010008010102020101010108000002013001310100080202020201010101090000020130013101000801010101020201010a0000020130013101000801010101010102020b0000020130013101000802020101010101010c0000020130013101000801010202010101010d0000020130013101000801020202020201010e0000020130013101000801020101020101010f000002013001310100080201020202010102100000020130013101000801020101010201011100000201300131010008020201010202010212000002013001310100080201020201020202130000020130013101000802010201020102011400000201300131010008020201020202020215000002013001310100080101020201010202160000020130013101000801010101020202021700000201300131010008020101020202010218000002013001310100080101020001010202');
INSERT INTO public.character_matrices VALUES ('01a2f541-281a-742d-a794-89cd4f2ddf44', '00000000-0000-0000-0000-000000000000', '2027-01-08 12:23:37.754702+00', '{"n_taxa":8,"n_characters":13,"taxa":["T0","T1","T2","T3","T4","T5","T6","T7"],"hash":null,"notices":[]}', '\x5043434d01080254300254310254320254330254340254350254360254370d010000020130013101000802020101010101010200000201300131010008010102020101010104000002013001310100080101010102020101050000020130013101000801010101010102020600000201300131010008020201010101010107000002013001310100080101020201010101090000020130013101000801010101020201010a0000020130013101000801010101010102020b0000020130013101000802020101010101010c000002013001310100080101020201010101140000020130013101000802020102020202021500000201300131010008010102020101020218000002013001310100080101020001010202');


--
-- Data for Name: datasets; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.datasets VALUES ('01a2f541-275a-736e-bac7-54f137a72f06', '00000000-0000-0000-0000-000000000000', '2027-01-08 12:23:37.562352+00', 12, 12, '{"n_samples":12,"n_features":12,"table":{"format":"tsv","orientation":"features_in_rows","rank":null,"is_counts":true,"n_nonzero":135,"total":34952.0,"unassigned_total":0.0,"depth":{"min":1544.0,"median":2897.0,"max":4425.0},"dropped_samples":[]},"tree":{"format":"newick","rooting":"as_given","outgroup":[],"has_branch_lengths":true,"n_tips_given":12,"n_features_on_tree":12,"n_features_off_tree":0,"off_tree_share":0.0},"metadata":{"format":"tsv","overlap":{"id_column":"sample_id","n_samples_matched":12,"n_samples_without_metadata":0,"n_rows_without_sample":0},"columns":[{"name":"diagnosis","type":"categorical","n_missing":0,"n_levels":2,"levels":[{"value":"case","count":6},{"value":"control","count":6}],"spread":null,"case_variants":[]},{"name":"marker","type":"numeric","n_missing":0,"n_levels":11,"levels":[{"value":"5.85","count":2},{"value":"10.18","count":1},{"value":"10.39","count":1},{"value":"11.24","count":1},{"value":"12.62","count":1},{"value":"13.21","count":1},{"value":"16.8","count":1},{"value":"17.23","count":1},{"value":"4.23","count":1},{"value":"6.89","count":1},{"value":"9.52","count":1}],"spread":{"min":4.23,"median":10.285,"max":17.23},"case_variants":[]},{"name":"episodes","type":"numeric","n_missing":0,"n_levels":9,"levels":[{"value":"1","count":3},{"value":"3","count":2},{"value":"14","count":1},{"value":"18","count":1},{"value":"2","count":1},{"value":"4","count":1},{"value":"5","count":1},{"value":"6","count":1},{"value":"7","count":1}],"spread":{"min":1.0,"median":3.5,"max":18.0},"case_variants":[]},{"name":"body_site","type":"categorical","n_missing":0,"n_levels":5,"levels":[{"value":"gut","count":3},{"value":"oral","count":3},{"value":"lung","count":2},{"value":"nasal","count":2},{"value":"skin","count":2}],"spread":null,"case_variants":[]},{"name":"age","type":"numeric","n_missing":1,"n_levels":6,"levels":[{"value":"51","count":3},{"value":"44","count":2},{"value":"45","count":2},{"value":"49","count":2},{"value":"40","count":1},{"value":"42","count":1}],"spread":{"min":40.0,"median":45.0,"max":51.0},"case_variants":[]},{"name":"sex","type":"categorical","n_missing":1,"n_levels":2,"levels":[{"value":"female","count":7},{"value":"male","count":4}],"spread":null,"case_variants":[]},{"name":"household","type":"categorical","n_missing":0,"n_levels":6,"levels":[{"value":"H0","count":2},{"value":"H1","count":2},{"value":"H2","count":2},{"value":"H3","count":2},{"value":"H4","count":2},{"value":"H5","count":2}],"spread":null,"case_variants":[]},{"name":"batch","type":"categorical","n_missing":0,"n_levels":3,"levels":[{"value":"A","count":4},{"value":"B","count":4},{"value":"C","count":4}],"spread":null,"case_variants":[]},{"name":"severity","type":"numeric","n_missing":0,"n_levels":12,"levels":[{"value":"10.44","count":1},{"value":"13.77","count":1},{"value":"13.81","count":1},{"value":"14.36","count":1},{"value":"14.98","count":1},{"value":"15.3","count":1},{"value":"16.09","count":1},{"value":"16.37","count":1},{"value":"16.66","count":1},{"value":"17.82","count":1},{"value":"17.88","count":1},{"value":"18.67","count":1}],"spread":{"min":10.44,"median":15.695,"max":18.67},"case_variants":[]}]},"taxonomy":{"format":"tsv","n_features_named":12},"notices":[{"code":"missing_values","message":"metadata cells read as missing: 2 (''NA''), in ''age'', ''sex''"}],"input_hashes":{"metadata":"aa7a7578e355795fc0d2f3bd4750907cd04940afc7a54927b7cab0e966cc2b1a","table":"491641764aaff87ec7c9bc7a8bfc9f4bf34f135e095af766685f8159676b555e","taxonomy":"191bdf607d33496db5721a1cd09cc7cf581435d822cb53fecd8911121b1322f0","tree":"2dd974ba4048ae0f4d7661f8c22d830a852cb6d42abbbd1b4a453124bc73ce1f"}}', '\x50434453010c0253310253320253330253340253350253360253370253380253390353313003533131035331320c054f54555f31054f54555f32054f54555f33054f54555f34054f54555f35054f54555f36054f54555f37054f54555f38054f54555f39064f54555f3130064f54555f3131064f54555f31320c000b006b01b60101a10101920901fe02017901fa02015701620174018101000c007001bb01017a01c50201ff0201ac0101c50101d702019101014f018d01018202000c00c10401a00101960401190140014f01d50201eb01018c030135015e018801000b00e20301fd01018b060123013a016302a501015f01e10a019d0101be01000b00de01019701017e01d80301a50601bf01019b01029f0101e40101b20301d202000b00630161019a01014d017701da01025401e00101b40201a703019a02000c00e80201ab07019704015e016001c801019f0101db0701e0010123018b01019105000b00f602018f0301dd04017901930101a201019f0101960101b20301b80201a801000b0056016f015b018601012c01d50101cf0101620132028403017a000b00f00101b401018a01018301015d015f0178014201b50102830501ad01000a00d00301cb0201ec0501f2020178018b0101c802029b0101770259000c00ae0101d40201d90101f50601c602015101f601018106016f01b50101d70101d3020c0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000117000001020204040107070909000c0d0d0f0f0c1212141417000000000000000085eb51b81e85db3f48e17a14ae47d13f295c8fc2f528bc3f7b14ae47e17ac43f85eb51b81e85db3ff6285c8fc2f5d83fb81e85eb51b8ae3f000000000000d03f0ad7a3703d0ab73fc3f5285c8fc2d53f9a9999999999d93f8fc2f5285c8fd23fae47e17a14aed73fb81e85eb51b8ce3f000000000000d03ff6285c8fc2f5d83f9a9999999999a93fb81e85eb51b8ae3f333333333333c33fb81e85eb51b8ae3fb81e85eb51b8de3f713d0ad7a370dd3f17000000054f54555f3100054f54555f32054f54555f3300054f54555f3400054f54555f35054f54555f360000054f54555f3700054f54555f38054f54555f3900064f54555f313000064f54555f3131064f54555f313201010c0253310253320253330253340253350253360253370253380253390353313003533131035331320909646961676e6f7369730c0107636f6e74726f6c0107636f6e74726f6c0104636173650104636173650107636f6e74726f6c0107636f6e74726f6c0104636173650104636173650107636f6e74726f6c0107636f6e74726f6c01046361736501046361736500066d61726b65720c010531372e3233010531322e36320104352e38350104352e3835010431362e38010531302e33390104362e3839010531302e31380104342e32330104392e3532010531312e3234010531332e3231010c017b14ae47e13a3140013d0ad7a3703d294001666666666666174001666666666666174001cdcccccccccc30400148e17a14aec72440018fc2f5285c8f1b40015c8fc2f5285c244001ec51b81e85eb1040010ad7a3703d0a2340017b14ae47e17a264001ec51b81e856b2a4008657069736f6465730c0102313801013701013101013101023134010133010132010134010131010133010135010136010c010000000000003240010000000000001c4001000000000000f03f01000000000000f03f010000000000002c4001000000000000084001000000000000004001000000000000104001000000000000f03f01000000000000084001000000000000144001000000000000184009626f64795f736974650c010367757401046f72616c0104736b696e01056e6173616c01046c756e67010367757401046f72616c0104736b696e01056e6173616c01046c756e67010367757401046f72616c00036167650c010234340102343200010234340102343901023430010235310102353101023439010234350102353101023435010c01000000000000464001000000000000454000010000000000004640010000000000804840010000000000004440010000000000804940010000000000804940010000000000804840010000000000804640010000000000804940010000000000804640037365780c010666656d616c65010666656d616c65010666656d616c65010666656d616c65010666656d616c650001046d616c65010666656d616c6501046d616c6501046d616c65010666656d616c6501046d616c650009686f757365686f6c640c010248300102483001024831010248310102483201024832010248330102483301024834010248340102483501024835000562617463680c010141010141010141010141010142010142010142010142010143010143010143010143000873657665726974790c010531372e3838010531342e3336010531332e3831010531302e3434010531382e3637010531342e3938010531362e3636010431352e33010531332e3737010531362e3039010531362e3337010531372e3832010c01e17a14ae47e1314001b81e85eb51b82c40011f85eb51b89e2b4001e17a14ae47e1244001ec51b81e85ab324001f6285c8fc2f52d4001295c8fc2f5a83040019a99999999992e40010ad7a3703d8a2b4001d7a3703d0a173040011f85eb51b85e30400152b81e85ebd13140010c336b5f5f42616374657269613b705f5f50303b635f5f43303b6f5f5f4f303b665f5f46303b675f5f47303b735f5f47305f737030336b5f5f42616374657269613b705f5f50303b635f5f43303b6f5f5f4f303b665f5f46303b675f5f47303b735f5f47305f737031336b5f5f42616374657269613b705f5f50303b635f5f43303b6f5f5f4f303b665f5f46303b675f5f47313b735f5f47315f737032336b5f5f42616374657269613b705f5f50303b635f5f43303b6f5f5f4f303b665f5f46303b675f5f47313b735f5f47315f737033336b5f5f42616374657269613b705f5f50303b635f5f43303b6f5f5f4f303b665f5f46303b675f5f47323b735f5f47325f737034336b5f5f42616374657269613b705f5f50303b635f5f43303b6f5f5f4f303b665f5f46303b675f5f47323b735f5f47325f737035336b5f5f42616374657269613b705f5f50313b635f5f43313b6f5f5f4f313b665f5f46313b675f5f47333b735f5f47335f737036336b5f5f42616374657269613b705f5f50313b635f5f43313b6f5f5f4f313b665f5f46313b675f5f47333b735f5f47335f737037336b5f5f42616374657269613b705f5f50313b635f5f43313b6f5f5f4f313b665f5f46313b675f5f47343b735f5f47345f737038336b5f5f42616374657269613b705f5f50313b635f5f43313b6f5f5f4f313b665f5f46313b675f5f47343b735f5f47345f737039346b5f5f42616374657269613b705f5f50313b635f5f43313b6f5f5f4f313b665f5f46313b675f5f47353b735f5f47355f73703130346b5f5f42616374657269613b705f5f50313b635f5f43313b6f5f5f4f313b665f5f46313b675f5f47353b735f5f47355f737031310c0c037473760000018701000000000011e140000000000000000000000000002098400000000000a2a640000000000049b1400001066e657769636b0000010c0c00000000000000000001037473760973616d706c655f69640c00000909646961676e6f7369730100020204636173650607636f6e74726f6c060000066d61726b657200000b0b04352e3835020531302e3138010531302e3339010531312e3234010531322e3632010531332e3231010431362e38010531372e32330104342e32330104362e38390104392e35320101ec51b81e85eb104052b81e85eb9124407b14ae47e13a31400008657069736f64657300000909013103013302023134010231380101320101340101350101360101370101000000000000f03f0000000000000c4000000000000032400009626f64795f73697465010005050367757403046f72616c03046c756e6702056e6173616c0204736b696e0200000361676500010606023531030234340202343502023439020234300102343201010000000000004440000000000080464000000000008049400003736578010102020666656d616c6507046d616c6504000009686f757365686f6c6401000606024830020248310202483202024833020248340202483502000005626174636801000303014104014204014304000008736576657269747900000c0c0531302e3434010531332e3737010531332e3831010531342e3336010531342e3938010431352e33010531362e3039010531362e3337010531362e3636010531372e3832010531372e3838010531382e36370101e17a14ae47e12440a4703d0ad7632f40ec51b81e85ab32400001037473760c010e6d697373696e675f76616c756573396d657461646174612063656c6c732072656164206173206d697373696e673a20322028274e4127292c20696e2027616765272c20277365782704086d657461646174614061613761373537386533353537393566633064326633626434373530393037636430343934306166633761353439323762376361623065393636636332623161057461626c654034393136343137363461616666383765633763396263376138626663396634626633346631333565303935616637363636383566383135393637366235353565087461786f6e6f6d79403139316264663630376433333439366462353732316131636430396363376366353831343335643832326362353366656364383931313132316231333232663004747265654032646439373462613430343861653066346437363631663863323264383330613835326362366434326162626264316234613435333132346263373363653166');
INSERT INTO public.datasets VALUES ('01a2f541-275e-74a9-8fb5-b17455a25b89', '00000000-0000-0000-0000-000000000000', '2027-01-08 12:23:37.566564+00', 8, 13, '{"n_samples":8,"n_features":13,"table":{"format":"tsv","orientation":"features_in_rows","rank":null,"is_counts":true,"n_nonzero":98,"total":22613.0,"unassigned_total":0.0,"depth":{"min":1925.0,"median":3057.0,"max":3424.0},"dropped_samples":["blank"]},"tree":{"format":"newick","rooting":"midpoint","outgroup":[],"has_branch_lengths":true,"n_tips_given":12,"n_features_on_tree":12,"n_features_off_tree":1,"off_tree_share":0.031840091982487946},"metadata":{"format":"tsv","overlap":{"id_column":"sample_id","n_samples_matched":8,"n_samples_without_metadata":0,"n_rows_without_sample":1},"columns":[{"name":"diagnosis","type":"categorical","n_missing":0,"n_levels":2,"levels":[{"value":"case","count":4},{"value":"control","count":4}],"spread":null,"case_variants":[]},{"name":"marker","type":"numeric","n_missing":0,"n_levels":8,"levels":[{"value":"10.26","count":1},{"value":"11.15","count":1},{"value":"11.71","count":1},{"value":"12.54","count":1},{"value":"13.15","count":1},{"value":"15.82","count":1},{"value":"4.06","count":1},{"value":"9.8","count":1}],"spread":{"min":4.06,"median":11.43,"max":15.82},"case_variants":[]},{"name":"episodes","type":"numeric","n_missing":0,"n_levels":7,"levels":[{"value":"3","count":2},{"value":"1","count":1},{"value":"15","count":1},{"value":"5","count":1},{"value":"6","count":1},{"value":"7","count":1},{"value":"8","count":1}],"spread":{"min":1.0,"median":5.5,"max":15.0},"case_variants":[]},{"name":"body_site","type":"categorical","n_missing":0,"n_levels":5,"levels":[{"value":"gut","count":2},{"value":"oral","count":2},{"value":"skin","count":2},{"value":"lung","count":1},{"value":"nasal","count":1}],"spread":null,"case_variants":[]},{"name":"age","type":"numeric","n_missing":0,"n_levels":7,"levels":[{"value":"48","count":2},{"value":"30","count":1},{"value":"44","count":1},{"value":"47","count":1},{"value":"49","count":1},{"value":"51","count":1},{"value":"55","count":1}],"spread":{"min":30.0,"median":48.0,"max":55.0},"case_variants":[]},{"name":"sex","type":"categorical","n_missing":0,"n_levels":2,"levels":[{"value":"female","count":5},{"value":"male","count":3}],"spread":null,"case_variants":[]},{"name":"household","type":"categorical","n_missing":0,"n_levels":4,"levels":[{"value":"H0","count":2},{"value":"H1","count":2},{"value":"H2","count":2},{"value":"H3","count":2}],"spread":null,"case_variants":[]},{"name":"batch","type":"categorical","n_missing":0,"n_levels":2,"levels":[{"value":"A","count":4},{"value":"B","count":4}],"spread":null,"case_variants":[]},{"name":"severity","type":"numeric","n_missing":0,"n_levels":8,"levels":[{"value":"10.9","count":1},{"value":"11.56","count":1},{"value":"14.8","count":1},{"value":"15.77","count":1},{"value":"17.59","count":1},{"value":"17.85","count":1},{"value":"18.82","count":1},{"value":"19.49","count":1}],"spread":{"min":10.9,"median":16.68,"max":19.49},"case_variants":[]}]},"taxonomy":null,"notices":[{"code":"empty_samples_dropped","message":"samples with no abundance, left out: 1 (''blank'')"},{"code":"missing_branch_lengths","message":"branches with no length, read as 0: 1"},{"code":"features_off_tree","message":"1 of 13 features, with 3.18% of the reads, are not on the tree: ''OFF_TREE''"},{"code":"metadata_without_samples","message":"metadata rows with no sample, left out: 1 (''X1'')"}],"input_hashes":{"metadata":"f55d45db760c5407db4ef86113cb2181051304258ef9d5108b166491f210545b","table":"97347d605b63d3a8d4f2cd65051ca047e5eeaacae6bfa639d25388c9d4c2939b","tree":"8f2b41a2793f07a6cca375f27f7ba83bfab3e60f1a686f3787ebeb1d898c8b32"}}', '\x5043445301080245310245320245330245340245350245360245370245380d054f54555f31054f54555f32054f54555f33054f54555f34054f54555f35054f54555f36054f54555f37054f54555f38054f54555f39064f54555f3130064f54555f3131064f54555f3132084f46465f5452454508000d009802015e01f601018c01018c0101830301d30401920101d80101870201930101c901015a000d003c018a0101a40201a70201970101a901015901f703014e01c201018d01018901015a000b00a00201b50201ae010168010c018201017301d7020280020168025a000c00940401900301b504019f0101b90102ed010133016901820401d701019f01015a000c0072016401dc0101b60201c30401580168013f0142029904018c01015a000d00fd01017701e00101900401cf0101870101cd070134014d01f101019f01016f015a000c00860301f00101f103017a01c801016d02bf0701dd0101b102017601ad01015a000c009c02019f0501e00201890201c701015c025801dd0501d001015f0171015a08000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000117000001020204040107070909000c0d0d0f0f0c121214141700000000000000001c85eb51b81edd3f48e17a14ae47d13f295c8fc2f528bc3f7b14ae47e17ac43f0000000000000000f6285c8fc2f5d83fb81e85eb51b8ae3f000000000000d03f0ad7a3703d0ab73fc3f5285c8fc2d53f9a9999999999d93ff8285c8fc2f5d03fae47e17a14aed73fb81e85eb51b8ce3f000000000000d03ff6285c8fc2f5d83f9a9999999999a93fb81e85eb51b8ae3f333333333333c33fb81e85eb51b8ae3fb81e85eb51b8de3f713d0ad7a370dd3f17000000054f54555f3100054f54555f32054f54555f3300054f54555f3400054f54555f35054f54555f360000054f54555f3700054f54555f38054f54555f3900064f54555f313000064f54555f3131064f54555f31320101080245310245320245330245340245350245360245370245380909646961676e6f736973080107636f6e74726f6c0107636f6e74726f6c0104636173650104636173650107636f6e74726f6c0107636f6e74726f6c01046361736501046361736500066d61726b6572080103392e38010531312e31350104342e3036010531332e3135010531352e3832010531322e3534010531302e3236010531312e37310108019a9999999999234001cdcccccccc4c2640013d0ad7a3703d104001cdcccccccc4c2a4001a4703d0ad7a32f400114ae47e17a1429400185eb51b81e85244001ec51b81e856b274008657069736f6465730801013301013501013101013801023135010137010133010136010801000000000000084001000000000000144001000000000000f03f010000000000002040010000000000002e40010000000000001c4001000000000000084001000000000000184009626f64795f7369746508010367757401046f72616c0104736b696e01056e6173616c01046c756e67010367757401046f72616c0104736b696e00036167650801023438010234370102353101023438010234390102333001023434010235350108010000000000004840010000000000804740010000000000804940010000000000004840010000000000804840010000000000003e40010000000000004640010000000000804b40037365780801046d616c65010666656d616c65010666656d616c6501046d616c65010666656d616c65010666656d616c6501046d616c65010666656d616c650009686f757365686f6c6408010248300102483001024831010248310102483201024832010248330102483300056261746368080101410101410101410101410101420101420101420101420008736576657269747908010531372e3539010431342e38010531312e3536010531392e3439010531382e3832010431302e39010531352e3737010531372e3835010801d7a3703d0a973140019a99999999992d40011f85eb51b81e2740013d0ad7a3707d33400152b81e85ebd1324001cdcccccccccc2540010ad7a3703d8a2f40019a99999999d9314000080d0374737600000162000000004015d64000000000000000000000000000149e400000000000e2a7400000000000c0aa400105626c616e6b01066e657769636b0100010c0c01e1678833584da03f01037473760973616d706c655f69640800010909646961676e6f7369730100020204636173650407636f6e74726f6c040000066d61726b6572000008080531302e3236010531312e3135010531312e3731010531322e3534010531332e3135010531352e38320104342e30360103392e3801013d0ad7a3703d10405c8fc2f528dc2640a4703d0ad7a32f400008657069736f646573000007070133020131010231350101350101360101370101380101000000000000f03f00000000000016400000000000002e400009626f64795f73697465010005050367757402046f72616c0204736b696e02046c756e6701056e6173616c010000036167650000070702343802023330010234340102343701023439010235310102353501010000000000003e4000000000000048400000000000804b400003736578010002020666656d616c6505046d616c6503000009686f757365686f6c6401000404024830020248310202483202024833020000056261746368010002020141040142040000087365766572697479000008080431302e39010531312e3536010431342e38010531352e3737010531372e3539010531372e3835010531382e3832010531392e34390101cdcccccccccc2540ae47e17a14ae30403d0ad7a3707d334000000415656d7074795f73616d706c65735f64726f707065643073616d706c65732077697468206e6f206162756e64616e63652c206c656674206f75743a2031202827626c616e6b2729166d697373696e675f6272616e63685f6c656e67746873256272616e636865732077697468206e6f206c656e6774682c207265616420617320303a20311166656174757265735f6f66665f747265654a31206f662031332066656174757265732c207769746820332e313825206f66207468652072656164732c20617265206e6f74206f6e2074686520747265653a20274f46465f5452454527186d657461646174615f776974686f75745f73616d706c6573306d6574616461746120726f77732077697468206e6f2073616d706c652c206c656674206f75743a20312028275831272903086d657461646174614066353564343564623736306335343037646234656638363131336362323138313035313330343235386566396435313038623136363439316632313035343562057461626c65403937333437643630356236336433613864346632636436353035316361303437653565656161636165366266613633396432353338386339643463323933396204747265654038663262343161323739336630376136636361333735663237663762613833626661623365363066316136383666333738376562656231643839386338623332');
INSERT INTO public.datasets VALUES ('01a2f541-2765-7077-ace5-2fe584175a65', '00000000-0000-0000-0000-000000000000', '2027-01-08 12:23:37.573178+00', 4, 12, '{"n_samples":4,"n_features":12,"table":{"format":"tsv","orientation":"features_in_rows","rank":"species","is_counts":false,"n_nonzero":45,"total":374.0,"unassigned_total":26.000010000000003,"depth":{"min":91.99999,"median":93.500005,"max":95.0},"dropped_samples":[]},"tree":{"format":"taxonomy","rooting":"as_given","outgroup":[],"has_branch_lengths":true,"n_tips_given":12,"n_features_on_tree":12,"n_features_off_tree":0,"off_tree_share":0.0},"metadata":null,"taxonomy":{"format":"table","n_features_named":12},"notices":[{"code":"rank_chosen","message":"of the profile''s ranks, species is used; see `rank`"},{"code":"unassigned_reads","message":"unclassified and host reads are no features: ''UNCLASSIFIED''"},{"code":"tree_from_taxonomy","message":"no tree was given, so one was built from the taxonomy, with length 1 a rank"}],"input_hashes":{"table":"512ed72f29b58de036faf7b67d14aa6b3a4e67da6d693d851f795baa7e45b34e"}}', '\x5043445301040245310245320245330245340c336b5f5f42616374657269617c705f5f50307c635f5f43307c6f5f5f4f307c665f5f46307c675f5f47307c735f5f47305f737030336b5f5f42616374657269617c705f5f50307c635f5f43307c6f5f5f4f307c665f5f46307c675f5f47307c735f5f47305f737031336b5f5f42616374657269617c705f5f50307c635f5f43307c6f5f5f4f307c665f5f46307c675f5f47317c735f5f47315f737032336b5f5f42616374657269617c705f5f50307c635f5f43307c6f5f5f4f307c665f5f46307c675f5f47317c735f5f47315f737033336b5f5f42616374657269617c705f5f50307c635f5f43307c6f5f5f4f307c665f5f46307c675f5f47327c735f5f47325f737034336b5f5f42616374657269617c705f5f50307c635f5f43307c6f5f5f4f307c665f5f46307c675f5f47327c735f5f47325f737035336b5f5f42616374657269617c705f5f50317c635f5f43317c6f5f5f4f317c665f5f46317c675f5f47337c735f5f47335f737036336b5f5f42616374657269617c705f5f50317c635f5f43317c6f5f5f4f317c665f5f46317c675f5f47337c735f5f47335f737037336b5f5f42616374657269617c705f5f50317c635f5f43317c6f5f5f4f317c665f5f46317c675f5f47347c735f5f47345f737038336b5f5f42616374657269617c705f5f50317c635f5f43317c6f5f5f4f317c665f5f46317c675f5f47347c735f5f47345f737039346b5f5f42616374657269617c705f5f50317c635f5f43317c6f5f5f4f317c665f5f46317c675f5f47357c735f5f47355f73703130346b5f5f42616374657269617c705f5f50317c635f5f43317c6f5f5f4f317c665f5f46317c675f5f47357c735f5f47355f7370313104010c006e5166834ca22240014b598638d605094001aca8c1340c5f204001dff8da334ba2124001dff8da334ba2124001e15d2ee23bc1294001ea95b20c71cc334001c98e8d40bc6e134001c763062ae3bf1c4001c6504eb4ab8021400154008c67d0901340018d45d3d9c9c01a40010c004d10751f8014044001ba4e232d9517174001e71da7e8486e284001ad69de718aae2840018655bc917944194001d6e253008c471c40019b5ab6d617c90d40015f46b1dcd20a354001268dd13aaa1a0a4001eca353573e3b20400147e6913f18981740013f575bb1bfec1640010a008c67d0d03f312d40018aabcabe2b522f4001fb96395d16a321400168cbb9145715154001f5108dee2076e33f015feffe78af5a1a4001e3df675c3850174001431cebe236623140025019ff3ee3f229400168cbb91457151540010b00ed478ac8b05a2f400133f9669b1b93274001bc22f8df4aa630400159ddea39e9bd124001e6913f1878ce1540021dacff7398ef1b4001ebff1ce6cb0bf83f01541d7233dcc00840017aa52c431c4b2e400164af777fbc5719400159ddea39e9bd124004000000000000144000000000000018400000000000001c4090588b4f010020400116000001020303020606020909010c0d0d0c10100c1313160000000000000000000000000000f03f0000000000001040000000000000f03f00000000000000400000000000000040000000000000f03f00000000000000400000000000000040000000000000f03f000000000000004000000000000000400000000000001040000000000000f03f00000000000000400000000000000040000000000000f03f00000000000000400000000000000040000000000000f03f0000000000000040000000000000004016000b6b5f5f426163746572696105665f5f463005675f5f4730336b5f5f42616374657269617c705f5f50307c635f5f43307c6f5f5f4f307c665f5f46307c675f5f47307c735f5f47305f737030336b5f5f42616374657269617c705f5f50307c635f5f43307c6f5f5f4f307c665f5f46307c675f5f47307c735f5f47305f73703105675f5f4731336b5f5f42616374657269617c705f5f50307c635f5f43307c6f5f5f4f307c665f5f46307c675f5f47317c735f5f47315f737032336b5f5f42616374657269617c705f5f50307c635f5f43307c6f5f5f4f307c665f5f46307c675f5f47317c735f5f47315f73703305675f5f4732336b5f5f42616374657269617c705f5f50307c635f5f43307c6f5f5f4f307c665f5f46307c675f5f47327c735f5f47325f737034336b5f5f42616374657269617c705f5f50307c635f5f43307c6f5f5f4f307c665f5f46307c675f5f47327c735f5f47325f73703505665f5f463105675f5f4733336b5f5f42616374657269617c705f5f50317c635f5f43317c6f5f5f4f317c665f5f46317c675f5f47337c735f5f47335f737036336b5f5f42616374657269617c705f5f50317c635f5f43317c6f5f5f4f317c665f5f46317c675f5f47337c735f5f47335f73703705675f5f4734336b5f5f42616374657269617c705f5f50317c635f5f43317c6f5f5f4f317c665f5f46317c675f5f47347c735f5f47345f737038336b5f5f42616374657269617c705f5f50317c635f5f43317c6f5f5f4f317c665f5f46317c675f5f47347c735f5f47345f73703905675f5f4735346b5f5f42616374657269617c705f5f50317c635f5f43317c6f5f5f4f317c665f5f46317c675f5f47357c735f5f47355f73703130346b5f5f42616374657269617c705f5f50317c635f5f43317c6f5f5f4f317c665f5f46317c675f5f47357c735f5f47355f737031310100010c336b5f5f42616374657269613b705f5f50303b635f5f43303b6f5f5f4f303b665f5f46303b675f5f47303b735f5f47305f737030336b5f5f42616374657269613b705f5f50303b635f5f43303b6f5f5f4f303b665f5f46303b675f5f47303b735f5f47305f737031336b5f5f42616374657269613b705f5f50303b635f5f43303b6f5f5f4f303b665f5f46303b675f5f47313b735f5f47315f737032336b5f5f42616374657269613b705f5f50303b635f5f43303b6f5f5f4f303b665f5f46303b675f5f47313b735f5f47315f737033336b5f5f42616374657269613b705f5f50303b635f5f43303b6f5f5f4f303b665f5f46303b675f5f47323b735f5f47325f737034336b5f5f42616374657269613b705f5f50303b635f5f43303b6f5f5f4f303b665f5f46303b675f5f47323b735f5f47325f737035336b5f5f42616374657269613b705f5f50313b635f5f43313b6f5f5f4f313b665f5f46313b675f5f47333b735f5f47335f737036336b5f5f42616374657269613b705f5f50313b635f5f43313b6f5f5f4f313b665f5f46313b675f5f47333b735f5f47335f737037336b5f5f42616374657269613b705f5f50313b635f5f43313b6f5f5f4f313b665f5f46313b675f5f47343b735f5f47345f737038336b5f5f42616374657269613b705f5f50313b635f5f43313b6f5f5f4f313b665f5f46313b675f5f47343b735f5f47345f737039346b5f5f42616374657269613b705f5f50313b635f5f43313b6f5f5f4f313b665f5f46313b675f5f47353b735f5f47355f73703130346b5f5f42616374657269613b705f5f50313b635f5f43313b6f5f5f4f313b665f5f46313b675f5f47353b735f5f47355f73703131040c03747376000107002d000000000060774048acc5a700003a40ee940ed6ffff564089b5f814006057400000000000c057400001087461786f6e6f6d790000010c0c0000000000000000000001057461626c650c030b72616e6b5f63686f73656e336f66207468652070726f66696c6527732072616e6b732c207370656369657320697320757365643b20736565206072616e6b6010756e61737369676e65645f72656164733b756e636c617373696669656420616e6420686f737420726561647320617265206e6f2066656174757265733a2027554e434c41535349464945442712747265655f66726f6d5f7461786f6e6f6d794b6e6f20747265652077617320676976656e2c20736f206f6e6520776173206275696c742066726f6d20746865207461786f6e6f6d792c2077697468206c656e677468203120612072616e6b01057461626c654035313265643732663239623538646530333666616637623637643134616136623361346536376461366436393364383531663739356261613765343562333465');
INSERT INTO public.datasets VALUES ('01a2f541-276a-735e-bb9b-3a179c631e82', '00000000-0000-0000-0000-000000000000', '2027-01-08 12:23:37.579001+00', 3, 12, '{"n_samples":3,"n_features":12,"table":{"format":"tsv","orientation":"features_in_rows","rank":null,"is_counts":true,"n_nonzero":34,"total":6937.0,"unassigned_total":0.0,"depth":{"min":1835.0,"median":2247.0,"max":2855.0},"dropped_samples":[]},"tree":null,"metadata":null,"taxonomy":null,"notices":[],"input_hashes":{"table":"eb9ad925719bfd890722f372a40e95f0aca0bb818b692a0bb47f01f6b8318e06"}}', '\x5043445301030245310245320245330c054f54555f31054f54555f32054f54555f33054f54555f34054f54555f35054f54555f36054f54555f37054f54555f38054f54555f39064f54555f3130064f54555f3131064f54555f313203000c009802015e01f601018c01018c0101830301d30401920101d80101870201930101c901000c003c018a0101a40201a70201970101a901015901f703014e01c201018d01018901000a00a00201b50201ae010168010c018201017301d702028002016803000000000000000000000000000000000000000000000000000000030c0374737600000122000000000019bb4000000000000000000000000000ac9c4000000000008ea14000000000004ea640000000000001057461626c654065623961643932353731396266643839303732326633373261343065393566306163613062623831386236393261306262343766303166366238333138653036');


--
-- Data for Name: events; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.events VALUES ('01a2f541-2733-7012-ad06-40a4dde1dede', '00000000-0000-0000-0000-000000000000', '2027-01-08 12:23:37.523972+00', '00000000-0000-0000-0000-000000000000', 'operator', 'start', 'key_created', '00000000-0000-0000-0000-000000000000', 'operator');
INSERT INTO public.events VALUES ('01a2f541-2752-70bb-b926-ac30b0604893', '00000000-0000-0000-0000-000000000000', '2027-01-08 12:23:37.554265+00', '00000000-0000-0000-0000-000000000000', 'operator', '01a2f541-274f-7596-bce1-dd51b3aa4868', 'data_uploaded', '01a2f541-2751-730d-ab03-e9d8a2851779', 'tree');
INSERT INTO public.events VALUES ('01a2f541-2756-77b7-a20c-a221c537dff6', '00000000-0000-0000-0000-000000000000', '2027-01-08 12:23:37.558117+00', '00000000-0000-0000-0000-000000000000', 'operator', '01a2f541-2755-75c8-8e4e-28e07563885c', 'data_uploaded', '01a2f541-2755-75c8-8e4e-28e17e756aaa', 'tree');
INSERT INTO public.events VALUES ('01a2f541-275b-76fe-92b2-00be564ea5fe', '00000000-0000-0000-0000-000000000000', '2027-01-08 12:23:37.563155+00', '00000000-0000-0000-0000-000000000000', 'operator', '01a2f541-2758-7574-a917-51dd7f834d44', 'data_uploaded', '01a2f541-275a-736e-bac7-54f137a72f06', 'data set');
INSERT INTO public.events VALUES ('01a2f541-275f-7031-966b-3eb2415a8cb7', '00000000-0000-0000-0000-000000000000', '2027-01-08 12:23:37.567288+00', '00000000-0000-0000-0000-000000000000', 'operator', '01a2f541-275d-736d-a47a-382412237f4f', 'data_uploaded', '01a2f541-275e-74a9-8fb5-b17455a25b89', 'data set');
INSERT INTO public.events VALUES ('01a2f541-2766-748b-8014-a95785f12d55', '00000000-0000-0000-0000-000000000000', '2027-01-08 12:23:37.574851+00', '00000000-0000-0000-0000-000000000000', 'operator', '01a2f541-2764-7402-8c30-67c4a33d6136', 'data_uploaded', '01a2f541-2765-7077-ace5-2fe584175a65', 'data set');
INSERT INTO public.events VALUES ('01a2f541-276b-71e0-8f1b-ce04dc980432', '00000000-0000-0000-0000-000000000000', '2027-01-08 12:23:37.579284+00', '00000000-0000-0000-0000-000000000000', 'operator', '01a2f541-276a-735e-bb9b-3a167ad29bc4', 'data_uploaded', '01a2f541-276a-735e-bb9b-3a179c631e82', 'data set');
INSERT INTO public.events VALUES ('01a2f541-276e-7339-9536-26a35eec50fd', '00000000-0000-0000-0000-000000000000', '2027-01-08 12:23:37.582752+00', '00000000-0000-0000-0000-000000000000', 'operator', '01a2f541-276d-70e8-b63f-2bc0eb8a59f8', 'data_uploaded', '01a2f541-276d-70e8-b63f-2bc1939dfc7d', 'character matrix');
INSERT INTO public.events VALUES ('01a2f541-2777-72d7-9a9c-8ddfe5811304', '00000000-0000-0000-0000-000000000000', '2027-01-08 12:23:37.591171+00', '00000000-0000-0000-0000-000000000000', 'operator', '01a2f541-2771-7247-bca3-29503b570ab3', 'job_posted', '01a2f541-2771-7247-bca3-295149189438', 'training');
INSERT INTO public.events VALUES ('01a2f541-278f-77a2-8025-bd6ba9da2d69', '00000000-0000-0000-0000-000000000000', '2027-01-08 12:23:37.615081+00', '00000000-0000-0000-0000-000000000000', 'operator', '01a2f541-2787-76b8-b575-5140bb86f412', 'job_posted', '01a2f541-2788-76ee-a794-cee7bd9451a2', 'training');
INSERT INTO public.events VALUES ('01a2f541-27a7-73ad-8b8c-72fbe5948636', '00000000-0000-0000-0000-000000000000', '2027-01-08 12:23:37.639311+00', '00000000-0000-0000-0000-000000000000', 'operator', '01a2f541-27a4-7324-af19-52a5fa3e8287', 'job_posted', '01a2f541-27a5-71de-a15e-38c37d20e7ba', 'comparison');
INSERT INTO public.events VALUES ('01a2f541-27bf-70d4-8309-ef271f4498e1', '00000000-0000-0000-0000-000000000000', '2027-01-08 12:23:37.663086+00', '00000000-0000-0000-0000-000000000000', 'operator', '01a2f541-27b3-756f-87da-572a630e1e5b', 'job_posted', '01a2f541-27b9-74d3-989a-ca03fd4a62ff', 'validation');
INSERT INTO public.events VALUES ('01a2f541-27d1-75cf-b0b4-90d9178f07bb', '00000000-0000-0000-0000-000000000000', '2027-01-08 12:23:37.681927+00', '00000000-0000-0000-0000-000000000000', 'operator', '01a2f541-27cb-7772-90ea-789797641ce5', 'job_posted', '01a2f541-27cc-7321-8b3a-047513b4f2b0', 'distance');
INSERT INTO public.events VALUES ('01a2f541-27de-7159-87aa-7ed1c7e99138', '00000000-0000-0000-0000-000000000000', '2027-01-08 12:23:37.694065+00', '00000000-0000-0000-0000-000000000000', 'operator', '01a2f541-27da-7349-bcaa-38d1ca7c32a3', 'job_posted', '01a2f541-27dc-7666-ad3a-a0bfef8d13d1', 'prediction');
INSERT INTO public.events VALUES ('01a2f541-27ee-7565-ace5-67898c3dccbc', '00000000-0000-0000-0000-000000000000', '2027-01-08 12:23:37.71081+00', '00000000-0000-0000-0000-000000000000', 'operator', '01a2f541-27e8-73ef-a061-bb9ee28ab96f', 'job_posted', '01a2f541-27e9-7763-921d-7800f41720f2', 'parsimony');
INSERT INTO public.events VALUES ('01a2f541-27fc-735f-b640-c6364d707b6b', '00000000-0000-0000-0000-000000000000', '2027-01-08 12:23:37.724547+00', '00000000-0000-0000-0000-000000000000', 'operator', '01a2f541-27f9-727c-8a85-313540108a39', 'job_posted', '01a2f541-27fa-7305-beab-4ef4cf846dbc', 'sweep');
INSERT INTO public.events VALUES ('01a2f541-2807-703e-82dd-618701c2e7bb', '00000000-0000-0000-0000-000000000000', '2027-01-08 12:23:37.735541+00', '00000000-0000-0000-0000-000000000000', 'operator', '01a2f541-2805-76e3-b083-3815434353b7', 'job_posted', '01a2f541-2806-773b-b569-4dd6c230ffe6', 'screener');
INSERT INTO public.events VALUES ('01a2f541-2814-724a-a932-a30ad52610c5', '00000000-0000-0000-0000-000000000000', '2027-01-08 12:23:37.748617+00', '00000000-0000-0000-0000-000000000000', 'operator', '01a2f541-2811-72e7-acdb-77cf537c3003', 'job_posted', '01a2f541-2813-75ab-926d-7fc51c1d5b99', 'screening');
INSERT INTO public.events VALUES ('01a2f541-2821-7446-bb90-58e23b259265', '00000000-0000-0000-0000-000000000000', '2027-01-08 12:23:37.761116+00', '00000000-0000-0000-0000-000000000000', 'operator', '01a2f541-281e-77f6-b172-9063cf3d7779', 'job_posted', '01a2f541-281f-77dc-b17a-73edecdd7b4d', 'training');
INSERT INTO public.events VALUES ('01a2f541-282c-779c-9832-e1256df36003', '00000000-0000-0000-0000-000000000000', '2027-01-08 12:23:37.772671+00', '00000000-0000-0000-0000-000000000000', 'operator', '01a2f541-282a-7223-a5b4-8c94c57b2943', 'model_promoted', '01a2f541-279d-73d4-8db5-a0ad3dd97084', 'gut@2');
INSERT INTO public.events VALUES ('01a2f541-2831-737b-b401-34cc4e1b0abf', '00000000-0000-0000-0000-000000000000', '2027-01-08 12:23:37.777344+00', '00000000-0000-0000-0000-000000000000', 'operator', '01a2f541-282f-71b6-a5d8-fd98b5cf936c', 'key_created', '01a2f541-2830-7380-8e68-d1f1e29462a1', 'lims');
INSERT INTO public.events VALUES ('01a2f541-2835-7378-9a7c-5f7b05923528', '00000000-0000-0000-0000-000000000000', '2027-01-08 12:23:37.781117+00', '00000000-0000-0000-0000-000000000000', 'operator', '01a2f541-2834-77aa-acca-25a4a152fc25', 'key_created', '01a2f541-2834-77aa-acca-25a513c508ca', 'revoked');
INSERT INTO public.events VALUES ('01a2f541-2839-7119-92ac-73c884492ad4', '00000000-0000-0000-0000-000000000000', '2027-01-08 12:23:37.785133+00', '00000000-0000-0000-0000-000000000000', 'operator', '01a2f541-2837-7165-b384-54f9322020a9', 'key_revoked', '01a2f541-2834-77aa-acca-25a513c508ca', 'revoked');
INSERT INTO public.events VALUES ('01a2f541-283d-772e-a254-cd89e0f94546', '01a2f541-283c-71bf-8c65-52a40bffc2f0', '2027-01-08 12:23:37.789205+00', '00000000-0000-0000-0000-000000000000', 'operator', '01a2f541-283b-71a0-a0f4-9c990b0fb67d', 'key_created', '01a2f541-283c-71bf-8c65-52a3f50f8976', 'admin');
INSERT INTO public.events VALUES ('01a2f541-283d-772e-a254-cd8aaf834c56', '00000000-0000-0000-0000-000000000000', '2027-01-08 12:23:37.789401+00', '00000000-0000-0000-0000-000000000000', 'operator', '01a2f541-283b-71a0-a0f4-9c990b0fb67d', 'project_created', '01a2f541-283c-71bf-8c65-52a40bffc2f0', 'second');
INSERT INTO public.events VALUES ('01a2f541-28ab-72bf-a9e8-dcdae70bf854', '00000000-0000-0000-0000-000000000000', '2027-01-08 12:23:37.899036+00', '00000000-0000-0000-0000-000000000000', 'operator', '01a2f541-28a0-70ff-9ca9-069530d43949', 'job_posted', '01a2f541-28a2-7524-aabd-8d64d683ffd1', 'distance');
INSERT INTO public.events VALUES ('01a2f541-28af-7041-8dd9-c3973b92cce3', '00000000-0000-0000-0000-000000000000', '2027-01-08 12:23:37.903986+00', '00000000-0000-0000-0000-000000000000', 'operator', '01a2f541-28ae-7033-a8f0-2907c46f7849', 'job_cancelled', '01a2f541-28a2-7524-aabd-8d64d683ffd1', '');
INSERT INTO public.events VALUES ('01a2f541-28bd-776f-b88a-ebecf8098ece', '00000000-0000-0000-0000-000000000000', '2027-01-08 12:23:37.917361+00', '00000000-0000-0000-0000-000000000000', 'operator', '01a2f541-28b5-778c-a82d-f6956cf47b2e', 'job_posted', '01a2f541-28b7-71ec-8bf3-9eee7d2f113d', 'training');
INSERT INTO public.events VALUES ('01a2f541-28c5-775b-85ed-7b1188c42123', '00000000-0000-0000-0000-000000000000', '2027-01-08 12:23:37.925082+00', '00000000-0000-0000-0000-000000000000', 'operator', '01a2f541-28c0-732f-93b2-f9b1c6f4a5e0', 'job_posted', '01a2f541-28c3-74dd-bfa1-e67f3e02d6f7', 'prediction');
INSERT INTO public.events VALUES ('01a2f541-28c9-7790-864a-f251b6e0dc11', '00000000-0000-0000-0000-000000000000', '2027-01-08 12:23:37.929738+00', '00000000-0000-0000-0000-000000000000', 'operator', '01a2f541-28c7-768f-902f-d5fe28cd504d', 'job_posted', '01a2f541-28c8-7328-82ae-948813481a8f', 'distance');
INSERT INTO public.events VALUES ('01a2f541-28cf-7441-a40a-1f1a3284a817', '00000000-0000-0000-0000-000000000000', '2027-01-08 12:23:37.935798+00', '00000000-0000-0000-0000-000000000000', 'operator', '01a2f541-28cc-7539-a084-323dd7ec8765', 'job_posted', '01a2f541-28cd-7143-bfed-1bde568af9c6', 'comparison');
INSERT INTO public.events VALUES ('01a2f541-28d5-7530-a4b1-563e78c4dd91', '00000000-0000-0000-0000-000000000000', '2027-01-08 12:23:37.941425+00', '00000000-0000-0000-0000-000000000000', 'operator', '01a2f541-28d2-7566-aa90-a6ed885d3001', 'job_posted', '01a2f541-28d4-70bc-9b2f-5d4227d466ba', 'validation');
INSERT INTO public.events VALUES ('01a2f541-28d9-7014-91ba-39efa0a6a526', '00000000-0000-0000-0000-000000000000', '2027-01-08 12:23:37.945788+00', '00000000-0000-0000-0000-000000000000', 'operator', '01a2f541-28d7-736d-a786-d1ff47bc2aaa', 'job_posted', '01a2f541-28d8-72c3-b70c-c01d1b3cc4d7', 'parsimony');


--
-- Data for Name: job_needs; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.job_needs VALUES ('01a2f541-2771-7247-bca3-295149189438', '01a2f541-275a-736e-bac7-54f137a72f06');
INSERT INTO public.job_needs VALUES ('01a2f541-2788-76ee-a794-cee7bd9451a2', '01a2f541-275a-736e-bac7-54f137a72f06');
INSERT INTO public.job_needs VALUES ('01a2f541-27a5-71de-a15e-38c37d20e7ba', '01a2f541-275a-736e-bac7-54f137a72f06');
INSERT INTO public.job_needs VALUES ('01a2f541-27b9-74d3-989a-ca03fd4a62ff', '01a2f541-2781-728e-82df-c42298841d47');
INSERT INTO public.job_needs VALUES ('01a2f541-27b9-74d3-989a-ca03fd4a62ff', '01a2f541-275e-74a9-8fb5-b17455a25b89');
INSERT INTO public.job_needs VALUES ('01a2f541-27cc-7321-8b3a-047513b4f2b0', '01a2f541-2765-7077-ace5-2fe584175a65');
INSERT INTO public.job_needs VALUES ('01a2f541-27dc-7666-ad3a-a0bfef8d13d1', '01a2f541-2781-728e-82df-c42298841d47');
INSERT INTO public.job_needs VALUES ('01a2f541-27dc-7666-ad3a-a0bfef8d13d1', '01a2f541-276a-735e-bb9b-3a179c631e82');
INSERT INTO public.job_needs VALUES ('01a2f541-27e9-7763-921d-7800f41720f2', '01a2f541-276d-70e8-b63f-2bc1939dfc7d');
INSERT INTO public.job_needs VALUES ('01a2f541-27fa-7305-beab-4ef4cf846dbc', '01a2f541-276d-70e8-b63f-2bc1939dfc7d');
INSERT INTO public.job_needs VALUES ('01a2f541-2806-773b-b569-4dd6c230ffe6', '01a2f541-276d-70e8-b63f-2bc1939dfc7d');
INSERT INTO public.job_needs VALUES ('01a2f541-2813-75ab-926d-7fc51c1d5b99', '01a2f541-280d-7563-856c-b1a90690c2d7');
INSERT INTO public.job_needs VALUES ('01a2f541-2813-75ab-926d-7fc51c1d5b99', '01a2f541-276d-70e8-b63f-2bc1939dfc7d');
INSERT INTO public.job_needs VALUES ('01a2f541-281f-77dc-b17a-73edecdd7b4d', '01a2f541-275a-736e-bac7-54f137a72f06');
INSERT INTO public.job_needs VALUES ('01a2f541-28a2-7524-aabd-8d64d683ffd1', '01a2f541-276a-735e-bb9b-3a179c631e82');
INSERT INTO public.job_needs VALUES ('01a2f541-28b7-71ec-8bf3-9eee7d2f113d', '01a2f541-275a-736e-bac7-54f137a72f06');
INSERT INTO public.job_needs VALUES ('01a2f541-28c3-74dd-bfa1-e67f3e02d6f7', '01a2f541-2781-728e-82df-c42298841d47');
INSERT INTO public.job_needs VALUES ('01a2f541-28c3-74dd-bfa1-e67f3e02d6f7', '01a2f541-276a-735e-bb9b-3a179c631e82');
INSERT INTO public.job_needs VALUES ('01a2f541-28c8-7328-82ae-948813481a8f', '01a2f541-276a-735e-bb9b-3a179c631e82');
INSERT INTO public.job_needs VALUES ('01a2f541-28cd-7143-bfed-1bde568af9c6', '01a2f541-275a-736e-bac7-54f137a72f06');
INSERT INTO public.job_needs VALUES ('01a2f541-28d4-70bc-9b2f-5d4227d466ba', '01a2f541-2781-728e-82df-c42298841d47');
INSERT INTO public.job_needs VALUES ('01a2f541-28d4-70bc-9b2f-5d4227d466ba', '01a2f541-275e-74a9-8fb5-b17455a25b89');
INSERT INTO public.job_needs VALUES ('01a2f541-28d8-72c3-b70c-c01d1b3cc4d7', '01a2f541-276d-70e8-b63f-2bc1939dfc7d');


--
-- Data for Name: job_records; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.job_records VALUES ('01a2f541-2771-7247-bca3-295149189438', '00000000-0000-0000-0000-000000000000', 'training', '01a2f541-275a-736e-bac7-54f137a72f06', 'succeeded', 'done', 1, 1, '01a2f541-2781-728e-82df-c42298841d47', NULL, NULL, '2027-01-08 12:23:37.587255+00', '2027-01-08 12:23:37.596744+00', '2027-01-08 12:23:37.601544+00', NULL, NULL, 0, 0, '[{"code":"task_inferred","message":"''diagnosis'' holds text, so the task is classification"},{"code":"positive_class_inferred","message":"the positive class is ''case''; set `positive_class` to change that"},{"code":"not_validated","message":"validation was skipped, so nothing is known of this model''s accuracy"}]', '{"training":{"name":"gut","settings":{"outcome":"diagnosis","task":null,"method":{"kind":"random_forest","trees":5,"mtry":null},"validation":null,"seed":0,"covariates":[],"features":null,"min_mean_abundance":0.00001,"min_depth":null,"min_known_fraction":null,"rarefy_to":1000,"positive_class":null,"threshold":"default","class_weights":null,"calibrate":true,"coverage_level":0.9,"report_by":[],"confounders":[],"compare_with":[]}}}');
INSERT INTO public.job_records VALUES ('01a2f541-2788-76ee-a794-cee7bd9451a2', '00000000-0000-0000-0000-000000000000', 'training', '01a2f541-275a-736e-bac7-54f137a72f06', 'succeeded', 'done', 1, 1, '01a2f541-279d-73d4-8db5-a0ad3dd97084', NULL, NULL, '2027-01-08 12:23:37.610043+00', '2027-01-08 12:23:37.61954+00', '2027-01-08 12:23:37.629303+00', NULL, NULL, 0, 0, '[{"code":"missing_covariate","message":"samples left out for having no ''age'': 1 (''S3'')"},{"code":"task_inferred","message":"''diagnosis'' holds text, so the task is classification"},{"code":"positive_class_inferred","message":"the positive class is ''case''; set `positive_class` to change that"}]', '{"training":{"name":"gut","settings":{"outcome":"diagnosis","task":null,"method":{"kind":"ridge","lambda":null,"inputs":"features","transform":"log"},"validation":{"folds":2,"repeats":null,"fold_by":null,"permutations":0},"seed":0,"covariates":["age"],"features":null,"min_mean_abundance":0.00001,"min_depth":null,"min_known_fraction":null,"rarefy_to":null,"positive_class":null,"threshold":"default","class_weights":null,"calibrate":true,"coverage_level":0.9,"report_by":[],"confounders":[],"compare_with":[]}}}');
INSERT INTO public.job_records VALUES ('01a2f541-27a5-71de-a15e-38c37d20e7ba', '00000000-0000-0000-0000-000000000000', 'comparison', '01a2f541-275a-736e-bac7-54f137a72f06', 'succeeded', 'done', 1, 1, NULL, NULL, NULL, '2027-01-08 12:23:37.63832+00', '2027-01-08 12:23:37.643505+00', '2027-01-08 12:23:37.647845+00', NULL, NULL, 0, 0, '[{"code":"task_inferred","message":"''marker'' holds many numbers, so the task is regression"}]', '{"comparison":{"outcome":"marker","task":null,"method":{"kind":"random_forest","trees":5,"mtry":null},"validation":{"folds":2,"repeats":null,"fold_by":null,"permutations":0},"seed":0,"covariates":[],"features":null,"min_mean_abundance":0.00001,"min_depth":null,"min_known_fraction":null,"rarefy_to":null,"positive_class":null,"threshold":"default","class_weights":null,"calibrate":true,"coverage_level":0.9,"report_by":[],"confounders":[],"compare_with":[]}}');
INSERT INTO public.job_records VALUES ('01a2f541-27b9-74d3-989a-ca03fd4a62ff', '00000000-0000-0000-0000-000000000000', 'validation', '01a2f541-275e-74a9-8fb5-b17455a25b89', 'succeeded', 'done', 1, 1, NULL, NULL, NULL, '2027-01-08 12:23:37.660645+00', '2027-01-08 12:23:37.66778+00', '2027-01-08 12:23:37.672135+00', NULL, NULL, 0, 0, '[]', '{"validation":{"model_id":"01a2f541-2781-728e-82df-c42298841d47","settings":{"outcome":null,"report_by":[],"seed":0}}}');
INSERT INTO public.job_records VALUES ('01a2f541-27cc-7321-8b3a-047513b4f2b0', '00000000-0000-0000-0000-000000000000', 'distance', '01a2f541-2765-7077-ace5-2fe584175a65', 'succeeded', 'done', 1, 1, NULL, NULL, NULL, '2027-01-08 12:23:37.677899+00', '2027-01-08 12:23:37.685332+00', '2027-01-08 12:23:37.687109+00', NULL, NULL, 0, 0, '[]', '{"distance":{"metrics":["bray_curtis","weighted_unifrac"],"principal_coordinates":2}}');
INSERT INTO public.job_records VALUES ('01a2f541-27dc-7666-ad3a-a0bfef8d13d1', '00000000-0000-0000-0000-000000000000', 'prediction', '01a2f541-276a-735e-bb9b-3a179c631e82', 'succeeded', 'done', 1, 1, NULL, NULL, NULL, '2027-01-08 12:23:37.693104+00', '2027-01-08 12:23:37.69777+00', '2027-01-08 12:23:37.699833+00', NULL, NULL, 0, 0, '[]', '{"prediction":{"model_id":"01a2f541-2781-728e-82df-c42298841d47","on_record":{"key_id":"00000000-0000-0000-0000-000000000000","key_name":"operator","request_id":"01a2f541-27da-7349-bcaa-38d1ca7c32a3"}}}');
INSERT INTO public.job_records VALUES ('01a2f541-27e9-7763-921d-7800f41720f2', '00000000-0000-0000-0000-000000000000', 'parsimony', '01a2f541-276d-70e8-b63f-2bc1939dfc7d', 'succeeded', 'done', 1, 1, NULL, NULL, NULL, '2027-01-08 12:23:37.706429+00', '2027-01-08 12:23:37.715679+00', '2027-01-08 12:23:37.717899+00', NULL, NULL, 0, 0, '[]', '{"parsimony":{"search":"exact","time_limit_seconds":600.0,"max_trees":2,"ratchet_patience":300,"bootstrap_replicates":3,"seed":1}}');
INSERT INTO public.job_records VALUES ('01a2f541-27fa-7305-beab-4ef4cf846dbc', '00000000-0000-0000-0000-000000000000', 'sweep', '01a2f541-276d-70e8-b63f-2bc1939dfc7d', 'succeeded', 'done', 1, 1, NULL, NULL, NULL, '2027-01-08 12:23:37.723586+00', '2027-01-08 12:23:37.728058+00', '2027-01-08 12:23:37.730188+00', NULL, NULL, 0, 0, '[]', '{"sweep":{"deltas":[1,2],"tree_search":{"search":"exact","time_limit_seconds":600.0,"max_trees":2,"ratchet_patience":300,"bootstrap_replicates":0,"seed":1}}}');
INSERT INTO public.job_records VALUES ('01a2f541-2806-773b-b569-4dd6c230ffe6', '00000000-0000-0000-0000-000000000000', 'screener', '01a2f541-276d-70e8-b63f-2bc1939dfc7d', 'succeeded', 'done', 1, 1, '01a2f541-280d-7563-856c-b1a90690c2d7', NULL, NULL, '2027-01-08 12:23:37.734798+00', '2027-01-08 12:23:37.739378+00', '2027-01-08 12:23:37.741539+00', NULL, NULL, 0, 0, '[]', '{"screener":{"name":"screen","more_matrix_ids":[],"settings":{"description":"conflict","classifier":"svm","delta":1,"tree_search":{"search":"exact","time_limit_seconds":600.0,"max_trees":2,"ratchet_patience":300,"bootstrap_replicates":0,"seed":1},"validation":{"folds":[2],"repeats":1},"seed":1}}}');
INSERT INTO public.job_records VALUES ('01a2f541-2813-75ab-926d-7fc51c1d5b99', '00000000-0000-0000-0000-000000000000', 'screening', '01a2f541-276d-70e8-b63f-2bc1939dfc7d', 'succeeded', 'done', 1, 1, NULL, NULL, NULL, '2027-01-08 12:23:37.747681+00', '2027-01-08 12:23:37.752556+00', '2027-01-08 12:23:37.754869+00', NULL, NULL, 0, 0, '[]', '{"screening":{"model_id":"01a2f541-280d-7563-856c-b1a90690c2d7","settings":{"min_probability":null,"keep_share":null,"tree_search":{"search":"exact","time_limit_seconds":600.0,"max_trees":2,"ratchet_patience":300,"bootstrap_replicates":0,"seed":1}}}}');
INSERT INTO public.job_records VALUES ('01a2f541-281f-77dc-b17a-73edecdd7b4d', '00000000-0000-0000-0000-000000000000', 'training', '01a2f541-275a-736e-bac7-54f137a72f06', 'failed', 'starting', 0, 1, NULL, 'invalid_request', 'no usable feature has a mean relative abundance above 0.9', '2027-01-08 12:23:37.760093+00', '2027-01-08 12:23:37.765378+00', '2027-01-08 12:23:37.766804+00', NULL, NULL, 0, 0, '[{"code":"task_inferred","message":"''diagnosis'' holds text, so the task is classification"},{"code":"positive_class_inferred","message":"the positive class is ''case''; set `positive_class` to change that"},{"code":"not_validated","message":"validation was skipped, so nothing is known of this model''s accuracy"}]', '{"training":{"name":"model-01a2f541281e77f6b1729064ebe384a3","settings":{"outcome":"diagnosis","task":null,"method":{"kind":"random_forest","trees":5,"mtry":null},"validation":null,"seed":0,"covariates":[],"features":null,"min_mean_abundance":0.9,"min_depth":null,"min_known_fraction":null,"rarefy_to":null,"positive_class":null,"threshold":"default","class_weights":null,"calibrate":true,"coverage_level":0.9,"report_by":[],"confounders":[],"compare_with":[]}}}');
INSERT INTO public.job_records VALUES ('01a2f541-28a2-7524-aabd-8d64d683ffd1', '00000000-0000-0000-0000-000000000000', 'distance', '01a2f541-276a-735e-bb9b-3a179c631e82', 'cancelled', 'waiting for a worker', 0, 0, NULL, NULL, NULL, '2027-01-08 12:23:37.891865+00', NULL, '2027-01-08 12:23:37.902771+00', NULL, NULL, 0, 0, '[]', '{"distance":{"metrics":["jaccard"],"principal_coordinates":null}}');
INSERT INTO public.job_records VALUES ('01a2f541-28b7-71ec-8bf3-9eee7d2f113d', '00000000-0000-0000-0000-000000000000', 'training', '01a2f541-275a-736e-bac7-54f137a72f06', 'queued', 'waiting for a worker', 0, 0, NULL, NULL, NULL, '2027-01-08 12:23:37.911964+00', NULL, NULL, NULL, NULL, 0, 0, '[{"code":"missing_covariate","message":"samples left out for having no ''age'': 1 (''S3'')"},{"code":"task_inferred","message":"''diagnosis'' holds text, so the task is classification"},{"code":"not_validated","message":"validation was skipped, so nothing is known of this model''s accuracy"}]', '{"training":{"name":"queued","settings":{"outcome":"diagnosis","task":null,"method":{"kind":"pirf","trees":5,"max_clusters":3},"validation":null,"seed":3,"covariates":["age"],"features":null,"min_mean_abundance":0.00001,"min_depth":null,"min_known_fraction":null,"rarefy_to":null,"positive_class":"case","threshold":{"fixed":0.4},"class_weights":null,"calibrate":true,"coverage_level":0.9,"report_by":[],"confounders":[],"compare_with":[]}}}');
INSERT INTO public.job_records VALUES ('01a2f541-28c3-74dd-bfa1-e67f3e02d6f7', '00000000-0000-0000-0000-000000000000', 'prediction', '01a2f541-276a-735e-bb9b-3a179c631e82', 'queued', 'waiting for a worker', 0, 0, NULL, NULL, NULL, '2027-01-08 12:23:37.923887+00', NULL, NULL, NULL, NULL, 0, 0, '[]', '{"prediction":{"model_id":"01a2f541-2781-728e-82df-c42298841d47","on_record":{"key_id":"00000000-0000-0000-0000-000000000000","key_name":"operator","request_id":"01a2f541-28c0-732f-93b2-f9b1c6f4a5e0"}}}');
INSERT INTO public.job_records VALUES ('01a2f541-28c8-7328-82ae-948813481a8f', '00000000-0000-0000-0000-000000000000', 'distance', '01a2f541-276a-735e-bb9b-3a179c631e82', 'queued', 'waiting for a worker', 0, 0, NULL, NULL, NULL, '2027-01-08 12:23:37.928896+00', NULL, NULL, NULL, NULL, 0, 0, '[]', '{"distance":{"metrics":["bray_curtis"],"principal_coordinates":1}}');
INSERT INTO public.job_records VALUES ('01a2f541-28cd-7143-bfed-1bde568af9c6', '00000000-0000-0000-0000-000000000000', 'comparison', '01a2f541-275a-736e-bac7-54f137a72f06', 'queued', 'waiting for a worker', 0, 0, NULL, NULL, NULL, '2027-01-08 12:23:37.933708+00', NULL, NULL, NULL, NULL, 0, 0, '[{"code":"task_inferred","message":"''marker'' holds many numbers, so the task is regression"}]', '{"comparison":{"outcome":"marker","task":null,"method":{"kind":"random_forest","trees":5,"mtry":null},"validation":{"folds":2,"repeats":null,"fold_by":null,"permutations":0},"seed":0,"covariates":[],"features":null,"min_mean_abundance":0.00001,"min_depth":null,"min_known_fraction":null,"rarefy_to":null,"positive_class":null,"threshold":"default","class_weights":null,"calibrate":true,"coverage_level":0.9,"report_by":[],"confounders":[],"compare_with":[]}}');
INSERT INTO public.job_records VALUES ('01a2f541-28d4-70bc-9b2f-5d4227d466ba', '00000000-0000-0000-0000-000000000000', 'validation', '01a2f541-275e-74a9-8fb5-b17455a25b89', 'queued', 'waiting for a worker', 0, 0, NULL, NULL, NULL, '2027-01-08 12:23:37.940548+00', NULL, NULL, NULL, NULL, 0, 0, '[]', '{"validation":{"model_id":"01a2f541-2781-728e-82df-c42298841d47","settings":{"outcome":null,"report_by":[],"seed":0}}}');
INSERT INTO public.job_records VALUES ('01a2f541-28d8-72c3-b70c-c01d1b3cc4d7', '00000000-0000-0000-0000-000000000000', 'parsimony', '01a2f541-276d-70e8-b63f-2bc1939dfc7d', 'queued', 'waiting for a worker', 0, 0, NULL, NULL, NULL, '2027-01-08 12:23:37.945098+00', NULL, NULL, NULL, NULL, 0, 0, '[]', '{"parsimony":{"search":"exact","time_limit_seconds":600.0,"max_trees":2,"ratchet_patience":300,"bootstrap_replicates":0,"seed":1}}');


--
-- Data for Name: job_results; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.job_results VALUES ('01a2f541-27a5-71de-a15e-38c37d20e7ba', 'result', '\x7b2267726f75705f6279223a6e756c6c2c22706f7369746976655f636c617373223a6e756c6c2c226d657472696373223a7b226d6165223a7b226d65616e223a342e30353735313338383337353931382c227364223a302e31333839393431313035353830323338352c226e5f666f6c6473223a322c22706f6f6c6564223a342e30353735313338383337353931382c22696e74657276616c223a5b312e3539323233353635373733323139322c372e3138383030343433363733343931385d7d2c227232223a7b226d65616e223a2d302e363739313938383232363937383831362c227364223a302e32333831363633333832323432333833332c226e5f666f6c6473223a322c22706f6f6c6564223a2d302e363438303033313037323636383735332c22696e74657276616c223a5b2d31332e3934373931323637313532303236362c302e3237363036383434353534353534325d7d2c22726d7365223a7b226d65616e223a352e3135373533313737353337333130362c227364223a302e30363139323335393334343930363431352c226e5f666f6c6473223a322c22706f6f6c6564223a352e3135373731373634323439343231352c22696e74657276616c223a5b312e363739393139323937323335313537382c382e3139393735393037353438313430345d7d7d2c2263616c6962726174696f6e223a5b7b226e5f70726564696374696f6e73223a31322c226d65616e5f707265646963746564223a31302e3430303333303031323934333238342c226d65616e5f6f62736572766564223a31302e3333343136363636363636363636357d5d2c22636f6e666f756e64696e67223a5b7b22707265646963746f72223a226465707468222c2269735f636f6c756d6e223a66616c73652c226d657472696373223a7b226d6165223a7b226d65616e223a332e323833373336333731343537393435352c227364223a302e323833353037303937363436313239312c226e5f666f6c6473223a322c22706f6f6c6564223a332e3238333733363337313435373934352c22696e74657276616c223a5b312e333836383137303435393239323236322c352e3035363830323439313430313635345d7d2c227232223a7b226d65616e223a302e30343737313731333233313535343139382c227364223a302e3033303132353534333932323031393335342c226e5f666f6c6473223a322c22706f6f6c6564223a302e30353138323832373331383036343239382c22696e74657276616c223a5b2d332e353432383839393239373733333535342c302e30383533393734333335363631353634355d7d2c22726d7365223a7b226d65616e223a332e3930323639323531343639363234372c227364223a302e3338353636393738313436363734312c226e5f666f6c6473223a322c22706f6f6c6564223a332e393132323039303234383930343637332c22696e74657276616c223a5b312e383631343935303034313839313833382c352e3334393135343534383032373736395d7d7d2c226d6f64656c5f616476616e74616765223a7b226d6165223a7b226d65616e223a302e373733373737353132333031323334332c22696e74657276616c223a5b2d312e3133313734323631343339383230312c322e3737383436393130313932363931355d7d2c227232223a7b226d65616e223a2d302e373236393135393535303133343233352c22696e74657276616c223a5b2d382e3639373130343236393938303132382c312e323437383432353832343331333338325d7d2c22726d7365223a7b226d65616e223a312e323534383339323630363736383538382c22696e74657276616c223a5b2d312e313234333932353332393031393533352c332e3034343538343337393535383338355d7d7d7d5d2c22636f6d70617269736f6e223a7b226d6574686f6473223a5b7b226e616d65223a2272616e646f6d5f666f72657374222c226d6574686f64223a7b226b696e64223a2272616e646f6d5f666f72657374222c227472656573223a352c226d747279223a6e756c6c7d2c226d657472696373223a7b226d6165223a7b226d65616e223a342e30353735313338383337353931382c227364223a302e31333839393431313035353830323338352c226e5f666f6c6473223a322c22706f6f6c6564223a342e30353735313338383337353931382c22696e74657276616c223a5b312e3539323233353635373733323139322c372e3138383030343433363733343931385d7d2c227232223a7b226d65616e223a2d302e363739313938383232363937383831362c227364223a302e32333831363633333832323432333833332c226e5f666f6c6473223a322c22706f6f6c6564223a2d302e363438303033313037323636383735332c22696e74657276616c223a5b2d31332e3934373931323637313532303236362c302e3237363036383434353534353534325d7d2c22726d7365223a7b226d65616e223a352e3135373533313737353337333130362c227364223a302e30363139323335393334343930363431352c226e5f666f6c6473223a322c22706f6f6c6564223a352e3135373731373634323439343231352c22696e74657276616c223a5b312e363739393139323937323335313537382c382e3139393735393037353438313430345d7d7d7d2c7b226e616d65223a226e6f5f696e666f726d6174696f6e222c226d6574686f64223a6e756c6c2c226d657472696373223a7b226d6165223a7b226d65616e223a332e3332333838383838383838383838392c227364223a302e33333331323538363133353839393539372c226e5f666f6c6473223a322c22706f6f6c6564223a332e333233383838383838383838383839332c22696e74657276616c223a5b312e323931333439373330303738323234382c352e32383036313034383732373233335d7d2c227232223a7b226d65616e223a2d302e30323832353132323832343835323737372c227364223a302e3030343637373334353239363030323134322c226e5f666f6c6473223a322c22706f6f6c6564223a2d302e3032303735333435353030353031323335362c22696e74657276616c223a5b2d332e3637313337393235383233353731352c302e303033303230323439323839353531303435355d7d2c22726d7365223a7b226d65616e223a342e303532353737313736363338322c227364223a302e33323734343835363938343438333939342c226e5f666f6c6473223a322c22706f6f6c6564223a342e3035393138363235353334313737322c22696e74657276616c223a5b312e373931363139363437303337333236372c352e3732313036393430333439363335385d7d7d7d5d2c22646966666572656e636573223a5b7b226669727374223a2272616e646f6d5f666f72657374222c227365636f6e64223a226e6f5f696e666f726d6174696f6e222c226d657472696373223a7b226d6165223a7b226d65616e223a302e373333363234393934383730323930392c22696e74657276616c223a5b2d312e313435333039333933343531393935382c322e3536333935383634373434353131325d7d2c227232223a7b226d65616e223a2d302e363530393437353934343439333533382c22696e74657276616c223a5b2d382e3933313330383534303638363335342c312e3136373439373834323230353139385d7d2c22726d7365223a7b226d65616e223a312e313034393534353938373334393035342c22696e74657276616c223a5b2d312e313137363237313039333631313633382c322e373336303332313932383638313132345d7d7d7d5d7d2c22666f6c6473223a5b7b22726570656174223a312c22666f6c64223a2231222c226e5f747261696e223a362c226e5f74657374223a362c226d657472696373223a7b226d6165223a332e393539323330323035363338363038362c227232223a2d302e383437363037383535353036363039332c22726d7365223a352e3131333734353138323532393833347d7d2c7b22726570656174223a312c22666f6c64223a2232222c226e5f747261696e223a362c226e5f74657374223a362c226d657472696373223a7b226d6165223a342e3135353739373536313837393735312c227232223a2d302e353130373839373839383839313533382c22726d7365223a352e3230313331383336383231363337387d7d5d2c226e5f776f756c645f62655f72656675736564223a302c226e5f6e6f76656c223a342c2270726564696374696f6e73223a5b7b2273616d706c655f6964223a225331222c22726570656174223a312c22666f6c64223a2231222c226f62736572766564223a31372e32332c2276616c7565223a362e3730393638313333333832333631382c226e6f76656c223a66616c73657d2c7b2273616d706c655f6964223a225332222c22726570656174223a312c22666f6c64223a2231222c226f62736572766564223a31322e36322c2276616c7565223a382e3931383938333432363031373932362c226e6f76656c223a66616c73657d2c7b2273616d706c655f6964223a225333222c22726570656174223a312c22666f6c64223a2231222c226f62736572766564223a352e38352c2276616c7565223a362e3937383434333236393537373633372c226e6f76656c223a747275657d2c7b2273616d706c655f6964223a225337222c22726570656174223a312c22666f6c64223a2231222c226f62736572766564223a362e38392c2276616c7565223a31302e3039363832303031383339383138322c226e6f76656c223a66616c73657d2c7b2273616d706c655f6964223a225338222c22726570656174223a312c22666f6c64223a2231222c226f62736572766564223a31302e31382c2276616c7565223a392e3531313533353936303437393030332c226e6f76656c223a66616c73657d2c7b2273616d706c655f6964223a22533131222c22726570656174223a312c22666f6c64223a2231222c226f62736572766564223a31312e32342c2276616c7565223a362e3730393638313333333832333631382c226e6f76656c223a747275657d2c7b2273616d706c655f6964223a225334222c22726570656174223a312c22666f6c64223a2232222c226f62736572766564223a352e38352c2276616c7565223a31312e3037353934323039333434383238352c226e6f76656c223a747275657d2c7b2273616d706c655f6964223a225335222c22726570656174223a312c22666f6c64223a2232222c226f62736572766564223a31362e382c2276616c7565223a31322e3835363430373034303232343432372c226e6f76656c223a66616c73657d2c7b2273616d706c655f6964223a225336222c22726570656174223a312c22666f6c64223a2232222c226f62736572766564223a31302e33392c2276616c7565223a31322e3835363430373034303232343432372c226e6f76656c223a747275657d2c7b2273616d706c655f6964223a225339222c22726570656174223a312c22666f6c64223a2232222c226f62736572766564223a342e32332c2276616c7565223a31342e3630303131353338323339373038342c226e6f76656c223a66616c73657d2c7b2273616d706c655f6964223a22533130222c22726570656174223a312c22666f6c64223a2232222c226f62736572766564223a392e35322c2276616c7565223a31312e3836343333353537363136393137322c226e6f76656c223a66616c73657d2c7b2273616d706c655f6964223a22533132222c22726570656174223a312c22666f6c64223a2232222c226f62736572766564223a31332e32312c2276616c7565223a31322e3632353630373638303733363033332c226e6f76656c223a66616c73657d5d2c226e6f7469636573223a5b7b22636f6465223a227461736b5f696e666572726564222c226d657373616765223a22276d61726b65722720686f6c6473206d616e79206e756d626572732c20736f20746865207461736b2069732072656772657373696f6e227d2c7b22636f6465223a22756e66616d696c6961725f73616d706c6573222c226d657373616765223a226f662031322070726564696374696f6e732c2073657276696e6720776f756c6420726566757365203020616e6420666c61672034206173206e6f76656c3b20746865206d65747269637320696e636c756465207468656d227d2c7b22636f6465223a226e6f5f6265747465725f7468616e5f6368616e6365222c226d657373616765223a22746865206d6f64656c277320524d534520352e3135382063616e6e6f7420626520746f6c642066726f6d2077686174206e6f20696e666f726d6174696f6e206769766573227d5d7d');
INSERT INTO public.job_results VALUES ('01a2f541-27b9-74d3-989a-ca03fd4a62ff', 'result', '\x7b226d6f64656c5f6964223a2230316132663534312d323738312d373238652d383264662d633432323938383431643437222c226f7574636f6d65223a22646961676e6f736973222c2267726f75705f6279223a6e756c6c2c22706f7369746976655f636c617373223a2263617365222c227468726573686f6c64223a302e352c226e5f73616d706c6573223a382c226e5f7365656e5f696e5f747261696e696e67223a302c226d657472696373223a7b22617563223a7b226d65616e223a302e393337352c227364223a6e756c6c2c226e5f666f6c6473223a312c22706f6f6c6564223a302e393337352c22696e74657276616c223a5b302e333937363335333634333833353235332c312e305d7d2c226272696572223a7b226d65616e223a302e32313637323732323935303631383835382c227364223a6e756c6c2c226e5f666f6c6473223a312c22706f6f6c6564223a302e32313637323732323935303631383835382c22696e74657276616c223a5b302e313435373334393933353334303432342c302e3238343835323934343034333932345d7d2c22636f766572616765223a7b226d65616e223a312e302c227364223a6e756c6c2c226e5f666f6c6473223a312c22706f6f6c6564223a312e302c22696e74657276616c223a5b302e363330353833333532343437313830372c312e305d7d2c226572726f725f72617465223a7b226d65616e223a302e352c227364223a6e756c6c2c226e5f666f6c6473223a312c22706f6f6c6564223a302e352c22696e74657276616c223a5b302e3132352c302e3837355d7d2c226e7076223a7b226d65616e223a6e756c6c2c227364223a6e756c6c2c226e5f666f6c6473223a302c22706f6f6c6564223a6e756c6c2c22696e74657276616c223a6e756c6c2c22726561736f6e223a2231206f66203120666f6c647320686f6c64206e6f206e6567617469766520616e73776572227d2c22707076223a7b226d65616e223a302e352c227364223a6e756c6c2c226e5f666f6c6473223a312c22706f6f6c6564223a302e352c22696e74657276616c223a5b302e3132352c302e3837355d7d2c2270725f617563223a7b226d65616e223a302e393136363636363636363636363636362c227364223a6e756c6c2c226e5f666f6c6473223a312c22706f6f6c6564223a302e393136363636363636363636363636362c22696e74657276616c223a5b302e333937363335333634333833353235332c312e305d7d2c2273656e7369746976697479223a7b226d65616e223a312e302c227364223a6e756c6c2c226e5f666f6c6473223a312c22706f6f6c6564223a312e302c22696e74657276616c223a5b302e333937363335333634333833353235332c312e305d7d2c227365745f73697a65223a7b226d65616e223a322e302c227364223a6e756c6c2c226e5f666f6c6473223a312c22706f6f6c6564223a322e302c22696e74657276616c223a5b322e302c322e305d7d2c227370656369666963697479223a7b226d65616e223a302e302c227364223a6e756c6c2c226e5f666f6c6473223a312c22706f6f6c6564223a302e302c22696e74657276616c223a5b302e302c302e363032333634363335363136343734375d7d7d2c22636f6e667573696f6e5f6d6174726978223a7b2263617365223a7b2263617365223a342c22636f6e74726f6c223a307d2c22636f6e74726f6c223a7b2263617365223a342c22636f6e74726f6c223a307d7d2c22637572766573223a7b2263617365223a7b22726f63223a5b5b302e302c302e305d2c5b302e302c302e37355d2c5b302e352c312e305d2c5b302e37352c312e305d2c5b312e302c312e305d5d2c22707265636973696f6e5f726563616c6c223a5b5b302e37352c312e305d2c5b312e302c302e363636363636363636363636363636365d2c5b312e302c302e353731343238353731343238353731345d2c5b312e302c302e355d5d7d7d2c2263616c6962726174696f6e223a5b7b226e5f70726564696374696f6e73223a382c226d65616e5f707265646963746564223a302e3630393032393134303434383731392c226d65616e5f6f62736572766564223a302e357d5d2c226e5f776f756c645f62655f72656675736564223a302c226e5f6e6f76656c223a312c2270726564696374696f6e73223a5b7b2273616d706c655f6964223a224531222c226f62736572766564223a22636f6e74726f6c222c226c6162656c223a2263617365222c2270726f626162696c6974696573223a7b2263617365223a302e353739363039383832303233383436392c22636f6e74726f6c223a302e3432303339303131373937363135337d2c226c6162656c5f736574223a5b2263617365222c22636f6e74726f6c225d2c22636f7665726167655f6c6576656c223a302e392c226e6f76656c223a66616c73657d2c7b2273616d706c655f6964223a224532222c226f62736572766564223a22636f6e74726f6c222c226c6162656c223a2263617365222c2270726f626162696c6974696573223a7b2263617365223a302e353539343737383331343332343938362c22636f6e74726f6c223a302e343430353232313638353637353031337d2c226c6162656c5f736574223a5b2263617365222c22636f6e74726f6c225d2c22636f7665726167655f6c6576656c223a302e392c226e6f76656c223a66616c73657d2c7b2273616d706c655f6964223a224533222c226f62736572766564223a2263617365222c226c6162656c223a2263617365222c2270726f626162696c6974696573223a7b2263617365223a302e363833393539323432353537353731332c22636f6e74726f6c223a302e33313630343037353734343234323836357d2c226c6162656c5f736574223a5b2263617365222c22636f6e74726f6c225d2c22636f7665726167655f6c6576656c223a302e392c226e6f76656c223a747275657d2c7b2273616d706c655f6964223a224534222c226f62736572766564223a2263617365222c226c6162656c223a2263617365222c2270726f626162696c6974696573223a7b2263617365223a302e363833393539323432353537353731332c22636f6e74726f6c223a302e33313630343037353734343234323836357d2c226c6162656c5f736574223a5b2263617365222c22636f6e74726f6c225d2c22636f7665726167655f6c6576656c223a302e392c226e6f76656c223a66616c73657d2c7b2273616d706c655f6964223a224535222c226f62736572766564223a22636f6e74726f6c222c226c6162656c223a2263617365222c2270726f626162696c6974696573223a7b2263617365223a302e353232303437393138343132393939372c22636f6e74726f6c223a302e343737393532303831353837303030337d2c226c6162656c5f736574223a5b2263617365222c22636f6e74726f6c225d2c22636f7665726167655f6c6576656c223a302e392c226e6f76656c223a66616c73657d2c7b2273616d706c655f6964223a224536222c226f62736572766564223a22636f6e74726f6c222c226c6162656c223a2263617365222c2270726f626162696c6974696573223a7b2263617365223a302e353739363039383832303233383436392c22636f6e74726f6c223a302e3432303339303131373937363135337d2c226c6162656c5f736574223a5b2263617365222c22636f6e74726f6c225d2c22636f7665726167655f6c6576656c223a302e392c226e6f76656c223a66616c73657d2c7b2273616d706c655f6964223a224537222c226f62736572766564223a2263617365222c226c6162656c223a2263617365222c2270726f626162696c6974696573223a7b2263617365223a302e363833393539323432353537353731332c22636f6e74726f6c223a302e33313630343037353734343234323836357d2c226c6162656c5f736574223a5b2263617365222c22636f6e74726f6c225d2c22636f7665726167655f6c6576656c223a302e392c226e6f76656c223a66616c73657d2c7b2273616d706c655f6964223a224538222c226f62736572766564223a2263617365222c226c6162656c223a2263617365222c2270726f626162696c6974696573223a7b2263617365223a302e353739363039383832303233383436392c22636f6e74726f6c223a302e3432303339303131373937363135337d2c226c6162656c5f736574223a5b2263617365222c22636f6e74726f6c225d2c22636f7665726167655f6c6576656c223a302e392c226e6f76656c223a66616c73657d5d2c226e6f7469636573223a5b5d7d');
INSERT INTO public.job_results VALUES ('01a2f541-27cc-7321-8b3a-047513b4f2b0', 'result', '\x7b2273616d706c655f696473223a5b224531222c224532222c224533222c224534225d2c226d657472696373223a5b22627261795f637572746973222c2277656967687465645f756e6966726163225d2c227072696e636970616c5f636f6f7264696e61746573223a7b22627261795f637572746973223a7b22656967656e76616c756573223a5b302e30383532393434323334383732323238332c302e30373134393530313133383338353538375d2c2270726f706f7274696f6e5f6578706c61696e6564223a5b302e34353732393232313336323735353733342c302e33383333303839303434303836303337375d2c22636f6f7264696e61746573223a5b5b302e32323039373237373533313939303437382c2d302e30383332393731373935343635313537325d2c5b302e303339343034353836323539323935372c302e3139383135353532353334333938375d2c5b2d302e31353237313134343036363630323931322c302e30333932353236373435313639383730345d2c5b2d302e31303736363539323039313331373134312c2d302e31353431313130323033313434353833365d5d7d2c2277656967687465645f756e6966726163223a7b22656967656e76616c756573223a5b302e30323437313037343937373036353233362c302e3030383730313932303031353332313831395d2c2270726f706f7274696f6e5f6578706c61696e6564223a5b302e363439313038383536383739323433342c302e32323835383434353834333330383932355d2c22636f6f7264696e61746573223a5b5b2d302e30393531323737373130373835323738382c2d302e30353231383234343833373638363538375d2c5b2d302e30353732383737333636333735303834392c302e3035353933303130373438373236383338355d2c5b302e30353636353837323939303435353037372c302e3033353833333638303936313737383530345d2c5b302e303935373536373737383131343835352c2d302e30333935383133343030373231383039355d5d7d7d2c226e6f7469636573223a5b5d7d');
INSERT INTO public.job_results VALUES ('01a2f541-27cc-7321-8b3a-047513b4f2b0', 'bray_curtis', '\x5043444d010406269db63eb449cc3e7c7da03e968bba3e8aa9c33e232c933e');
INSERT INTO public.job_results VALUES ('01a2f541-27cc-7321-8b3a-047513b4f2b0', 'weighted_unifrac', '\x5043444d010406fc27013e9110363e45f3103ef61c4a3e4cc8383e5f45eb3d');
INSERT INTO public.job_results VALUES ('01a2f541-27dc-7666-ad3a-a0bfef8d13d1', 'result', '\x7b226d6f64656c5f6964223a2230316132663534312d323738312d373238652d383264662d633432323938383431643437222c226d6f64656c5f6e616d65223a22677574222c226d6f64656c5f76657273696f6e223a312c22636c6173736573223a5b2263617365222c22636f6e74726f6c225d2c2270726564696374696f6e73223a5b7b2273616d706c655f6964223a224531222c22737461747573223a226f6b222c226c6162656c223a2263617365222c2270726f626162696c6974696573223a7b2263617365223a302e353539343737383331343332343938362c22636f6e74726f6c223a302e343430353232313638353637353031337d2c226c6162656c5f736574223a5b2263617365222c22636f6e74726f6c225d2c22636f7665726167655f6c6576656c223a302e392c226e6f76656c223a66616c73652c227175616c697479223a7b226b6e6f776e5f6672616374696f6e223a312e302c226e5f6b6e6f776e5f6665617475726573223a31322c226e5f756e6b6e6f776e5f6665617475726573223a302c226465707468223a323835357d7d2c7b2273616d706c655f6964223a224532222c22737461747573223a226f6b222c226c6162656c223a2263617365222c2270726f626162696c6974696573223a7b2263617365223a302e353232303437393138343132393939372c22636f6e74726f6c223a302e343737393532303831353837303030337d2c226c6162656c5f736574223a5b2263617365222c22636f6e74726f6c225d2c22636f7665726167655f6c6576656c223a302e392c226e6f76656c223a66616c73652c227175616c697479223a7b226b6e6f776e5f6672616374696f6e223a312e302c226e5f6b6e6f776e5f6665617475726573223a31322c226e5f756e6b6e6f776e5f6665617475726573223a302c226465707468223a323234377d7d2c7b2273616d706c655f6964223a224533222c22737461747573223a226f6b222c226c6162656c223a2263617365222c2270726f626162696c6974696573223a7b2263617365223a302e363833393539323432353537353731332c22636f6e74726f6c223a302e33313630343037353734343234323836357d2c226c6162656c5f736574223a5b2263617365222c22636f6e74726f6c225d2c22636f7665726167655f6c6576656c223a302e392c226e6f76656c223a66616c73652c227175616c697479223a7b226b6e6f776e5f6672616374696f6e223a312e302c226e5f6b6e6f776e5f6665617475726573223a31302c226e5f756e6b6e6f776e5f6665617475726573223a302c226465707468223a313833357d7d5d2c226e6f7469636573223a5b5d7d');
INSERT INTO public.job_results VALUES ('01a2f541-27e9-7763-921d-7800f41720f2', 'result', '\x7b226c656e677468223a33382c22636f6e73697374656e63795f696e646578223a302e3633313537383934373336383432312c22726574656e74696f6e5f696e646578223a302e3633313537383934373336383432312c2272657363616c65645f636f6e73697374656e63795f696e646578223a302e33393838393139363637353930303237342c2270726f76656e5f6f7074696d616c223a747275652c22616c6c5f74726565735f6c6973746564223a747275652c227472656573223a5b222854302c54312c282854322c5433292c282854342c5435292c2854362c5437292929293b225d2c227374726963745f636f6e73656e737573223a222854302c54312c282854322c5433292c282854342c5435292c2854362c5437292929293b222c226e65787573223a22234e455855535c6e424547494e20544158413b5c6e202044494d454e53494f4e53204e5441583d383b5c6e20205441584c4142454c532054302054312054322054332054342054352054362054373b5c6e454e443b5c6e424547494e2054524545533b5c6e20205452454520747265655f31203d205b26555d202854302c54312c282854322c5433292c282854342c5435292c2854362c5437292929293b5c6e454e443b5c6e222c2263686172616374657273223a5b7b226e756d626572223a312c226c6162656c223a22222c22776569676874223a312c226368616e676573223a312c226d696e696d756d5f706f737369626c65223a312c226d6178696d756d5f706f737369626c65223a322c22636f6e73697374656e63795f696e646578223a312e302c22726574656e74696f6e5f696e646578223a312e302c2272657363616c65645f636f6e73697374656e63795f696e646578223a312e302c226c656173745f6368616e676573223a312c226d6f73745f6368616e676573223a317d2c7b226e756d626572223a322c226c6162656c223a22222c22776569676874223a312c226368616e676573223a312c226d696e696d756d5f706f737369626c65223a312c226d6178696d756d5f706f737369626c65223a322c22636f6e73697374656e63795f696e646578223a312e302c22726574656e74696f6e5f696e646578223a312e302c2272657363616c65645f636f6e73697374656e63795f696e646578223a312e302c226c656173745f6368616e676573223a312c226d6f73745f6368616e676573223a317d2c7b226e756d626572223a332c226c6162656c223a22222c22776569676874223a312c226368616e676573223a312c226d696e696d756d5f706f737369626c65223a312c226d6178696d756d5f706f737369626c65223a342c22636f6e73697374656e63795f696e646578223a312e302c22726574656e74696f6e5f696e646578223a312e302c2272657363616c65645f636f6e73697374656e63795f696e646578223a312e302c226c656173745f6368616e676573223a312c226d6f73745f6368616e676573223a317d2c7b226e756d626572223a342c226c6162656c223a22222c22776569676874223a312c226368616e676573223a312c226d696e696d756d5f706f737369626c65223a312c226d6178696d756d5f706f737369626c65223a322c22636f6e73697374656e63795f696e646578223a312e302c22726574656e74696f6e5f696e646578223a312e302c2272657363616c65645f636f6e73697374656e63795f696e646578223a312e302c226c656173745f6368616e676573223a312c226d6f73745f6368616e676573223a317d2c7b226e756d626572223a352c226c6162656c223a22222c22776569676874223a312c226368616e676573223a312c226d696e696d756d5f706f737369626c65223a312c226d6178696d756d5f706f737369626c65223a322c22636f6e73697374656e63795f696e646578223a312e302c22726574656e74696f6e5f696e646578223a312e302c2272657363616c65645f636f6e73697374656e63795f696e646578223a312e302c226c656173745f6368616e676573223a312c226d6f73745f6368616e676573223a317d2c7b226e756d626572223a362c226c6162656c223a22222c22776569676874223a312c226368616e676573223a312c226d696e696d756d5f706f737369626c65223a312c226d6178696d756d5f706f737369626c65223a322c22636f6e73697374656e63795f696e646578223a312e302c22726574656e74696f6e5f696e646578223a312e302c2272657363616c65645f636f6e73697374656e63795f696e646578223a312e302c226c656173745f6368616e676573223a312c226d6f73745f6368616e676573223a317d2c7b226e756d626572223a372c226c6162656c223a22222c22776569676874223a312c226368616e676573223a312c226d696e696d756d5f706f737369626c65223a312c226d6178696d756d5f706f737369626c65223a322c22636f6e73697374656e63795f696e646578223a312e302c22726574656e74696f6e5f696e646578223a312e302c2272657363616c65645f636f6e73697374656e63795f696e646578223a312e302c226c656173745f6368616e676573223a312c226d6f73745f6368616e676573223a317d2c7b226e756d626572223a382c226c6162656c223a22222c22776569676874223a312c226368616e676573223a312c226d696e696d756d5f706f737369626c65223a312c226d6178696d756d5f706f737369626c65223a342c22636f6e73697374656e63795f696e646578223a312e302c22726574656e74696f6e5f696e646578223a312e302c2272657363616c65645f636f6e73697374656e63795f696e646578223a312e302c226c656173745f6368616e676573223a312c226d6f73745f6368616e676573223a317d2c7b226e756d626572223a392c226c6162656c223a22222c22776569676874223a312c226368616e676573223a312c226d696e696d756d5f706f737369626c65223a312c226d6178696d756d5f706f737369626c65223a322c22636f6e73697374656e63795f696e646578223a312e302c22726574656e74696f6e5f696e646578223a312e302c2272657363616c65645f636f6e73697374656e63795f696e646578223a312e302c226c656173745f6368616e676573223a312c226d6f73745f6368616e676573223a317d2c7b226e756d626572223a31302c226c6162656c223a22222c22776569676874223a312c226368616e676573223a312c226d696e696d756d5f706f737369626c65223a312c226d6178696d756d5f706f737369626c65223a322c22636f6e73697374656e63795f696e646578223a312e302c22726574656e74696f6e5f696e646578223a312e302c2272657363616c65645f636f6e73697374656e63795f696e646578223a312e302c226c656173745f6368616e676573223a312c226d6f73745f6368616e676573223a317d2c7b226e756d626572223a31312c226c6162656c223a22222c22776569676874223a312c226368616e676573223a312c226d696e696d756d5f706f737369626c65223a312c226d6178696d756d5f706f737369626c65223a322c22636f6e73697374656e63795f696e646578223a312e302c22726574656e74696f6e5f696e646578223a312e302c2272657363616c65645f636f6e73697374656e63795f696e646578223a312e302c226c656173745f6368616e676573223a312c226d6f73745f6368616e676573223a317d2c7b226e756d626572223a31322c226c6162656c223a22222c22776569676874223a312c226368616e676573223a312c226d696e696d756d5f706f737369626c65223a312c226d6178696d756d5f706f737369626c65223a322c22636f6e73697374656e63795f696e646578223a312e302c22726574656e74696f6e5f696e646578223a312e302c2272657363616c65645f636f6e73697374656e63795f696e646578223a312e302c226c656173745f6368616e676573223a312c226d6f73745f6368616e676573223a317d2c7b226e756d626572223a31332c226c6162656c223a22222c22776569676874223a312c226368616e676573223a322c226d696e696d756d5f706f737369626c65223a312c226d6178696d756d5f706f737369626c65223a332c22636f6e73697374656e63795f696e646578223a302e352c22726574656e74696f6e5f696e646578223a302e352c2272657363616c65645f636f6e73697374656e63795f696e646578223a302e32352c226c656173745f6368616e676573223a322c226d6f73745f6368616e676573223a327d2c7b226e756d626572223a31342c226c6162656c223a22222c22776569676874223a312c226368616e676573223a322c226d696e696d756d5f706f737369626c65223a312c226d6178696d756d5f706f737369626c65223a322c22636f6e73697374656e63795f696e646578223a302e352c22726574656e74696f6e5f696e646578223a302e302c2272657363616c65645f636f6e73697374656e63795f696e646578223a302e302c226c656173745f6368616e676573223a322c226d6f73745f6368616e676573223a327d2c7b226e756d626572223a31352c226c6162656c223a22222c22776569676874223a312c226368616e676573223a332c226d696e696d756d5f706f737369626c65223a312c226d6178696d756d5f706f737369626c65223a332c22636f6e73697374656e63795f696e646578223a302e333333333333333333333333333333332c22726574656e74696f6e5f696e646578223a302e302c2272657363616c65645f636f6e73697374656e63795f696e646578223a302e302c226c656173745f6368616e676573223a332c226d6f73745f6368616e676573223a337d2c7b226e756d626572223a31362c226c6162656c223a22222c22776569676874223a312c226368616e676573223a322c226d696e696d756d5f706f737369626c65223a312c226d6178696d756d5f706f737369626c65223a322c22636f6e73697374656e63795f696e646578223a302e352c22726574656e74696f6e5f696e646578223a302e302c2272657363616c65645f636f6e73697374656e63795f696e646578223a302e302c226c656173745f6368616e676573223a322c226d6f73745f6368616e676573223a327d2c7b226e756d626572223a31372c226c6162656c223a22222c22776569676874223a312c226368616e676573223a322c226d696e696d756d5f706f737369626c65223a312c226d6178696d756d5f706f737369626c65223a332c22636f6e73697374656e63795f696e646578223a302e352c22726574656e74696f6e5f696e646578223a302e352c2272657363616c65645f636f6e73697374656e63795f696e646578223a302e32352c226c656173745f6368616e676573223a322c226d6f73745f6368616e676573223a327d2c7b226e756d626572223a31382c226c6162656c223a22222c22776569676874223a312c226368616e676573223a322c226d696e696d756d5f706f737369626c65223a312c226d6178696d756d5f706f737369626c65223a322c22636f6e73697374656e63795f696e646578223a302e352c22726574656e74696f6e5f696e646578223a302e302c2272657363616c65645f636f6e73697374656e63795f696e646578223a302e302c226c656173745f6368616e676573223a322c226d6f73745f6368616e676573223a327d2c7b226e756d626572223a31392c226c6162656c223a22222c22776569676874223a312c226368616e676573223a342c226d696e696d756d5f706f737369626c65223a312c226d6178696d756d5f706f737369626c65223a342c22636f6e73697374656e63795f696e646578223a302e32352c22726574656e74696f6e5f696e646578223a302e302c2272657363616c65645f636f6e73697374656e63795f696e646578223a302e302c226c656173745f6368616e676573223a342c226d6f73745f6368616e676573223a347d2c7b226e756d626572223a32302c226c6162656c223a22222c22776569676874223a312c226368616e676573223a312c226d696e696d756d5f706f737369626c65223a312c226d6178696d756d5f706f737369626c65223a312c22636f6e73697374656e63795f696e646578223a312e302c22726574656e74696f6e5f696e646578223a6e756c6c2c2272657363616c65645f636f6e73697374656e63795f696e646578223a6e756c6c2c226c656173745f6368616e676573223a312c226d6f73745f6368616e676573223a317d2c7b226e756d626572223a32312c226c6162656c223a22222c22776569676874223a312c226368616e676573223a322c226d696e696d756d5f706f737369626c65223a312c226d6178696d756d5f706f737369626c65223a342c22636f6e73697374656e63795f696e646578223a302e352c22726574656e74696f6e5f696e646578223a302e363636363636363636363636363636362c2272657363616c65645f636f6e73697374656e63795f696e646578223a302e333333333333333333333333333333332c226c656173745f6368616e676573223a322c226d6f73745f6368616e676573223a327d2c7b226e756d626572223a32322c226c6162656c223a22222c22776569676874223a312c226368616e676573223a312c226d696e696d756d5f706f737369626c65223a312c226d6178696d756d5f706f737369626c65223a342c22636f6e73697374656e63795f696e646578223a312e302c22726574656e74696f6e5f696e646578223a312e302c2272657363616c65645f636f6e73697374656e63795f696e646578223a312e302c226c656173745f6368616e676573223a312c226d6f73745f6368616e676573223a317d2c7b226e756d626572223a32332c226c6162656c223a22222c22776569676874223a312c226368616e676573223a332c226d696e696d756d5f706f737369626c65223a312c226d6178696d756d5f706f737369626c65223a332c22636f6e73697374656e63795f696e646578223a302e333333333333333333333333333333332c22726574656e74696f6e5f696e646578223a302e302c2272657363616c65645f636f6e73697374656e63795f696e646578223a302e302c226c656173745f6368616e676573223a332c226d6f73745f6368616e676573223a337d2c7b226e756d626572223a32342c226c6162656c223a22222c22776569676874223a312c226368616e676573223a322c226d696e696d756d5f706f737369626c65223a312c226d6178696d756d5f706f737369626c65223a332c22636f6e73697374656e63795f696e646578223a302e352c22726574656e74696f6e5f696e646578223a302e352c2272657363616c65645f636f6e73697374656e63795f696e646578223a302e32352c226c656173745f6368616e676573223a322c226d6f73745f6368616e676573223a327d5d2c22626f6f747374726170223a7b227265706c696361746573223a332c2274726565223a222854302c54312c282854322c5433293130302c282854342c5435293130302c2854362c54372931303029333329313030293b227d2c226e6f7469636573223a5b5d7d');
INSERT INTO public.job_results VALUES ('01a2f541-27fa-7305-beab-4ef4cf846dbc', 'result', '\x7b2266756c6c223a7b226c656e677468223a33382c22636f6e73697374656e63795f696e646578223a302e3633313537383934373336383432312c22726574656e74696f6e5f696e646578223a302e3633313537383934373336383432312c2272657363616c65645f636f6e73697374656e63795f696e646578223a302e33393838393139363637353930303237342c2270726f76656e5f6f7074696d616c223a747275652c22616c6c5f74726565735f6c6973746564223a747275652c227472656573223a5b222854302c54312c282854322c5433292c282854342c5435292c2854362c5437292929293b225d2c227374726963745f636f6e73656e737573223a222854302c54312c282854322c5433292c282854342c5435292c2854362c5437292929293b222c226e65787573223a22234e455855535c6e424547494e20544158413b5c6e202044494d454e53494f4e53204e5441583d383b5c6e20205441584c4142454c532054302054312054322054332054342054352054362054373b5c6e454e443b5c6e424547494e2054524545533b5c6e20205452454520747265655f31203d205b26555d202854302c54312c282854322c5433292c282854342c5435292c2854362c5437292929293b5c6e454e443b5c6e222c2263686172616374657273223a5b7b226e756d626572223a312c226c6162656c223a22222c22776569676874223a312c226368616e676573223a312c226d696e696d756d5f706f737369626c65223a312c226d6178696d756d5f706f737369626c65223a322c22636f6e73697374656e63795f696e646578223a312e302c22726574656e74696f6e5f696e646578223a312e302c2272657363616c65645f636f6e73697374656e63795f696e646578223a312e302c226c656173745f6368616e676573223a312c226d6f73745f6368616e676573223a317d2c7b226e756d626572223a322c226c6162656c223a22222c22776569676874223a312c226368616e676573223a312c226d696e696d756d5f706f737369626c65223a312c226d6178696d756d5f706f737369626c65223a322c22636f6e73697374656e63795f696e646578223a312e302c22726574656e74696f6e5f696e646578223a312e302c2272657363616c65645f636f6e73697374656e63795f696e646578223a312e302c226c656173745f6368616e676573223a312c226d6f73745f6368616e676573223a317d2c7b226e756d626572223a332c226c6162656c223a22222c22776569676874223a312c226368616e676573223a312c226d696e696d756d5f706f737369626c65223a312c226d6178696d756d5f706f737369626c65223a342c22636f6e73697374656e63795f696e646578223a312e302c22726574656e74696f6e5f696e646578223a312e302c2272657363616c65645f636f6e73697374656e63795f696e646578223a312e302c226c656173745f6368616e676573223a312c226d6f73745f6368616e676573223a317d2c7b226e756d626572223a342c226c6162656c223a22222c22776569676874223a312c226368616e676573223a312c226d696e696d756d5f706f737369626c65223a312c226d6178696d756d5f706f737369626c65223a322c22636f6e73697374656e63795f696e646578223a312e302c22726574656e74696f6e5f696e646578223a312e302c2272657363616c65645f636f6e73697374656e63795f696e646578223a312e302c226c656173745f6368616e676573223a312c226d6f73745f6368616e676573223a317d2c7b226e756d626572223a352c226c6162656c223a22222c22776569676874223a312c226368616e676573223a312c226d696e696d756d5f706f737369626c65223a312c226d6178696d756d5f706f737369626c65223a322c22636f6e73697374656e63795f696e646578223a312e302c22726574656e74696f6e5f696e646578223a312e302c2272657363616c65645f636f6e73697374656e63795f696e646578223a312e302c226c656173745f6368616e676573223a312c226d6f73745f6368616e676573223a317d2c7b226e756d626572223a362c226c6162656c223a22222c22776569676874223a312c226368616e676573223a312c226d696e696d756d5f706f737369626c65223a312c226d6178696d756d5f706f737369626c65223a322c22636f6e73697374656e63795f696e646578223a312e302c22726574656e74696f6e5f696e646578223a312e302c2272657363616c65645f636f6e73697374656e63795f696e646578223a312e302c226c656173745f6368616e676573223a312c226d6f73745f6368616e676573223a317d2c7b226e756d626572223a372c226c6162656c223a22222c22776569676874223a312c226368616e676573223a312c226d696e696d756d5f706f737369626c65223a312c226d6178696d756d5f706f737369626c65223a322c22636f6e73697374656e63795f696e646578223a312e302c22726574656e74696f6e5f696e646578223a312e302c2272657363616c65645f636f6e73697374656e63795f696e646578223a312e302c226c656173745f6368616e676573223a312c226d6f73745f6368616e676573223a317d2c7b226e756d626572223a382c226c6162656c223a22222c22776569676874223a312c226368616e676573223a312c226d696e696d756d5f706f737369626c65223a312c226d6178696d756d5f706f737369626c65223a342c22636f6e73697374656e63795f696e646578223a312e302c22726574656e74696f6e5f696e646578223a312e302c2272657363616c65645f636f6e73697374656e63795f696e646578223a312e302c226c656173745f6368616e676573223a312c226d6f73745f6368616e676573223a317d2c7b226e756d626572223a392c226c6162656c223a22222c22776569676874223a312c226368616e676573223a312c226d696e696d756d5f706f737369626c65223a312c226d6178696d756d5f706f737369626c65223a322c22636f6e73697374656e63795f696e646578223a312e302c22726574656e74696f6e5f696e646578223a312e302c2272657363616c65645f636f6e73697374656e63795f696e646578223a312e302c226c656173745f6368616e676573223a312c226d6f73745f6368616e676573223a317d2c7b226e756d626572223a31302c226c6162656c223a22222c22776569676874223a312c226368616e676573223a312c226d696e696d756d5f706f737369626c65223a312c226d6178696d756d5f706f737369626c65223a322c22636f6e73697374656e63795f696e646578223a312e302c22726574656e74696f6e5f696e646578223a312e302c2272657363616c65645f636f6e73697374656e63795f696e646578223a312e302c226c656173745f6368616e676573223a312c226d6f73745f6368616e676573223a317d2c7b226e756d626572223a31312c226c6162656c223a22222c22776569676874223a312c226368616e676573223a312c226d696e696d756d5f706f737369626c65223a312c226d6178696d756d5f706f737369626c65223a322c22636f6e73697374656e63795f696e646578223a312e302c22726574656e74696f6e5f696e646578223a312e302c2272657363616c65645f636f6e73697374656e63795f696e646578223a312e302c226c656173745f6368616e676573223a312c226d6f73745f6368616e676573223a317d2c7b226e756d626572223a31322c226c6162656c223a22222c22776569676874223a312c226368616e676573223a312c226d696e696d756d5f706f737369626c65223a312c226d6178696d756d5f706f737369626c65223a322c22636f6e73697374656e63795f696e646578223a312e302c22726574656e74696f6e5f696e646578223a312e302c2272657363616c65645f636f6e73697374656e63795f696e646578223a312e302c226c656173745f6368616e676573223a312c226d6f73745f6368616e676573223a317d2c7b226e756d626572223a31332c226c6162656c223a22222c22776569676874223a312c226368616e676573223a322c226d696e696d756d5f706f737369626c65223a312c226d6178696d756d5f706f737369626c65223a332c22636f6e73697374656e63795f696e646578223a302e352c22726574656e74696f6e5f696e646578223a302e352c2272657363616c65645f636f6e73697374656e63795f696e646578223a302e32352c226c656173745f6368616e676573223a322c226d6f73745f6368616e676573223a327d2c7b226e756d626572223a31342c226c6162656c223a22222c22776569676874223a312c226368616e676573223a322c226d696e696d756d5f706f737369626c65223a312c226d6178696d756d5f706f737369626c65223a322c22636f6e73697374656e63795f696e646578223a302e352c22726574656e74696f6e5f696e646578223a302e302c2272657363616c65645f636f6e73697374656e63795f696e646578223a302e302c226c656173745f6368616e676573223a322c226d6f73745f6368616e676573223a327d2c7b226e756d626572223a31352c226c6162656c223a22222c22776569676874223a312c226368616e676573223a332c226d696e696d756d5f706f737369626c65223a312c226d6178696d756d5f706f737369626c65223a332c22636f6e73697374656e63795f696e646578223a302e333333333333333333333333333333332c22726574656e74696f6e5f696e646578223a302e302c2272657363616c65645f636f6e73697374656e63795f696e646578223a302e302c226c656173745f6368616e676573223a332c226d6f73745f6368616e676573223a337d2c7b226e756d626572223a31362c226c6162656c223a22222c22776569676874223a312c226368616e676573223a322c226d696e696d756d5f706f737369626c65223a312c226d6178696d756d5f706f737369626c65223a322c22636f6e73697374656e63795f696e646578223a302e352c22726574656e74696f6e5f696e646578223a302e302c2272657363616c65645f636f6e73697374656e63795f696e646578223a302e302c226c656173745f6368616e676573223a322c226d6f73745f6368616e676573223a327d2c7b226e756d626572223a31372c226c6162656c223a22222c22776569676874223a312c226368616e676573223a322c226d696e696d756d5f706f737369626c65223a312c226d6178696d756d5f706f737369626c65223a332c22636f6e73697374656e63795f696e646578223a302e352c22726574656e74696f6e5f696e646578223a302e352c2272657363616c65645f636f6e73697374656e63795f696e646578223a302e32352c226c656173745f6368616e676573223a322c226d6f73745f6368616e676573223a327d2c7b226e756d626572223a31382c226c6162656c223a22222c22776569676874223a312c226368616e676573223a322c226d696e696d756d5f706f737369626c65223a312c226d6178696d756d5f706f737369626c65223a322c22636f6e73697374656e63795f696e646578223a302e352c22726574656e74696f6e5f696e646578223a302e302c2272657363616c65645f636f6e73697374656e63795f696e646578223a302e302c226c656173745f6368616e676573223a322c226d6f73745f6368616e676573223a327d2c7b226e756d626572223a31392c226c6162656c223a22222c22776569676874223a312c226368616e676573223a342c226d696e696d756d5f706f737369626c65223a312c226d6178696d756d5f706f737369626c65223a342c22636f6e73697374656e63795f696e646578223a302e32352c22726574656e74696f6e5f696e646578223a302e302c2272657363616c65645f636f6e73697374656e63795f696e646578223a302e302c226c656173745f6368616e676573223a342c226d6f73745f6368616e676573223a347d2c7b226e756d626572223a32302c226c6162656c223a22222c22776569676874223a312c226368616e676573223a312c226d696e696d756d5f706f737369626c65223a312c226d6178696d756d5f706f737369626c65223a312c22636f6e73697374656e63795f696e646578223a312e302c22726574656e74696f6e5f696e646578223a6e756c6c2c2272657363616c65645f636f6e73697374656e63795f696e646578223a6e756c6c2c226c656173745f6368616e676573223a312c226d6f73745f6368616e676573223a317d2c7b226e756d626572223a32312c226c6162656c223a22222c22776569676874223a312c226368616e676573223a322c226d696e696d756d5f706f737369626c65223a312c226d6178696d756d5f706f737369626c65223a342c22636f6e73697374656e63795f696e646578223a302e352c22726574656e74696f6e5f696e646578223a302e363636363636363636363636363636362c2272657363616c65645f636f6e73697374656e63795f696e646578223a302e333333333333333333333333333333332c226c656173745f6368616e676573223a322c226d6f73745f6368616e676573223a327d2c7b226e756d626572223a32322c226c6162656c223a22222c22776569676874223a312c226368616e676573223a312c226d696e696d756d5f706f737369626c65223a312c226d6178696d756d5f706f737369626c65223a342c22636f6e73697374656e63795f696e646578223a312e302c22726574656e74696f6e5f696e646578223a312e302c2272657363616c65645f636f6e73697374656e63795f696e646578223a312e302c226c656173745f6368616e676573223a312c226d6f73745f6368616e676573223a317d2c7b226e756d626572223a32332c226c6162656c223a22222c22776569676874223a312c226368616e676573223a332c226d696e696d756d5f706f737369626c65223a312c226d6178696d756d5f706f737369626c65223a332c22636f6e73697374656e63795f696e646578223a302e333333333333333333333333333333332c22726574656e74696f6e5f696e646578223a302e302c2272657363616c65645f636f6e73697374656e63795f696e646578223a302e302c226c656173745f6368616e676573223a332c226d6f73745f6368616e676573223a337d2c7b226e756d626572223a32342c226c6162656c223a22222c22776569676874223a312c226368616e676573223a322c226d696e696d756d5f706f737369626c65223a312c226d6178696d756d5f706f737369626c65223a332c22636f6e73697374656e63795f696e646578223a302e352c22726574656e74696f6e5f696e646578223a302e352c2272657363616c65645f636f6e73697374656e63795f696e646578223a302e32352c226c656173745f6368616e676573223a322c226d6f73745f6368616e676573223a327d5d2c22626f6f747374726170223a6e756c6c2c226e6f7469636573223a5b5d7d2c22726f7773223a5b7b2264656c7461223a312c226e5f63686172616374657273223a31342c2263686172616374657273223a5b312c322c332c342c352c362c372c382c392c31302c31312c31322c32302c32325d2c226e5f636861726163746572735f62795f74726565223a5b31345d2c2264697370757465645f63686172616374657273223a5b5d2c226c656e677468223a31342c22636f6e73697374656e63795f696e646578223a312e302c22726574656e74696f6e5f696e646578223a312e302c2272657363616c65645f636f6e73697374656e63795f696e646578223a312e302c2270726f76656e5f6f7074696d616c223a747275652c22616c6c5f74726565735f6c6973746564223a747275652c226e5f7472656573223a312c227472656573223a5b222854302c54312c282854322c5433292c282854342c5435292c2854362c5437292929293b225d2c227374726963745f636f6e73656e737573223a222854302c54312c282854322c5433292c282854342c5435292c2854362c5437292929293b222c226f6e5f66756c6c5f6d6174726978223a7b226c656e677468223a33382c22636f6e73697374656e63795f696e646578223a302e3633313537383934373336383432312c22726574656e74696f6e5f696e646578223a302e3633313537383934373336383432312c2272657363616c65645f636f6e73697374656e63795f696e646578223a302e33393838393139363637353930303237347d2c226e6f7469636573223a5b5d7d2c7b2264656c7461223a322c226e5f63686172616374657273223a32312c2263686172616374657273223a5b312c322c332c342c352c362c372c382c392c31302c31312c31322c31332c31342c31362c31372c31382c32302c32312c32322c32345d2c226e5f636861726163746572735f62795f74726565223a5b32315d2c2264697370757465645f63686172616374657273223a5b5d2c226c656e677468223a32382c22636f6e73697374656e63795f696e646578223a302e37352c22726574656e74696f6e5f696e646578223a302e373734313933353438333837303936382c2272657363616c65645f636f6e73697374656e63795f696e646578223a302e353830363435313631323930333232352c2270726f76656e5f6f7074696d616c223a747275652c22616c6c5f74726565735f6c6973746564223a747275652c226e5f7472656573223a312c227472656573223a5b222854302c54312c282854322c5433292c282854342c5435292c2854362c5437292929293b225d2c227374726963745f636f6e73656e737573223a222854302c54312c282854322c5433292c282854342c5435292c2854362c5437292929293b222c226f6e5f66756c6c5f6d6174726978223a7b226c656e677468223a33382c22636f6e73697374656e63795f696e646578223a302e3633313537383934373336383432312c22726574656e74696f6e5f696e646578223a302e3633313537383934373336383432312c2272657363616c65645f636f6e73697374656e63795f696e646578223a302e33393838393139363637353930303237347d2c226e6f7469636573223a5b5d7d5d2c226e6f7469636573223a5b5d7d');
INSERT INTO public.job_results VALUES ('01a2f541-2813-75ab-926d-7fc51c1d5b99', 'result', '\x7b2266696c74657265645f6d61747269785f6964223a2230316132663534312d323831612d373432642d613739342d383963643466326464663434222c226e5f6b657074223a31332c2263686172616374657273223a5b7b226e756d626572223a312c226c6162656c223a22222c22696e666f726d6174697665223a747275652c2270726f626162696c697479223a302e3734323736303339373830353634372c22636f6e666c6963745f73636f7265223a6e756c6c2c226b657074223a747275657d2c7b226e756d626572223a322c226c6162656c223a22222c22696e666f726d6174697665223a747275652c2270726f626162696c697479223a302e383935343036333537393836313133382c22636f6e666c6963745f73636f7265223a6e756c6c2c226b657074223a747275657d2c7b226e756d626572223a332c226c6162656c223a22222c22696e666f726d6174697665223a747275652c2270726f626162696c697479223a302e34383231353336313439313237343933332c22636f6e666c6963745f73636f7265223a6e756c6c2c226b657074223a66616c73657d2c7b226e756d626572223a342c226c6162656c223a22222c22696e666f726d6174697665223a747275652c2270726f626162696c697479223a302e373939333438393336313935313836372c22636f6e666c6963745f73636f7265223a6e756c6c2c226b657074223a747275657d2c7b226e756d626572223a352c226c6162656c223a22222c22696e666f726d6174697665223a747275652c2270726f626162696c697479223a302e383339313237373933353939373339322c22636f6e666c6963745f73636f7265223a6e756c6c2c226b657074223a747275657d2c7b226e756d626572223a362c226c6162656c223a22222c22696e666f726d6174697665223a747275652c2270726f626162696c697479223a302e3734323736303339373830353634372c22636f6e666c6963745f73636f7265223a6e756c6c2c226b657074223a747275657d2c7b226e756d626572223a372c226c6162656c223a22222c22696e666f726d6174697665223a747275652c2270726f626162696c697479223a302e383935343036333537393836313133382c22636f6e666c6963745f73636f7265223a6e756c6c2c226b657074223a747275657d2c7b226e756d626572223a382c226c6162656c223a22222c22696e666f726d6174697665223a747275652c2270726f626162696c697479223a302e34383231353336313439313237343933332c22636f6e666c6963745f73636f7265223a6e756c6c2c226b657074223a66616c73657d2c7b226e756d626572223a392c226c6162656c223a22222c22696e666f726d6174697665223a747275652c2270726f626162696c697479223a302e373939333438393336313935313836372c22636f6e666c6963745f73636f7265223a6e756c6c2c226b657074223a747275657d2c7b226e756d626572223a31302c226c6162656c223a22222c22696e666f726d6174697665223a747275652c2270726f626162696c697479223a302e383339313237373933353939373339322c22636f6e666c6963745f73636f7265223a6e756c6c2c226b657074223a747275657d2c7b226e756d626572223a31312c226c6162656c223a22222c22696e666f726d6174697665223a747275652c2270726f626162696c697479223a302e3734323736303339373830353634372c22636f6e666c6963745f73636f7265223a6e756c6c2c226b657074223a747275657d2c7b226e756d626572223a31322c226c6162656c223a22222c22696e666f726d6174697665223a747275652c2270726f626162696c697479223a302e383935343036333537393836313133382c22636f6e666c6963745f73636f7265223a6e756c6c2c226b657074223a747275657d2c7b226e756d626572223a31332c226c6162656c223a22222c22696e666f726d6174697665223a747275652c2270726f626162696c697479223a302e32373930373434323234393239353435352c22636f6e666c6963745f73636f7265223a6e756c6c2c226b657074223a66616c73657d2c7b226e756d626572223a31342c226c6162656c223a22222c22696e666f726d6174697665223a747275652c2270726f626162696c697479223a302e3232373432313137383638343231392c22636f6e666c6963745f73636f7265223a6e756c6c2c226b657074223a66616c73657d2c7b226e756d626572223a31352c226c6162656c223a22222c22696e666f726d6174697665223a747275652c2270726f626162696c697479223a302e30393533363637303934363635303631332c22636f6e666c6963745f73636f7265223a6e756c6c2c226b657074223a66616c73657d2c7b226e756d626572223a31362c226c6162656c223a22222c22696e666f726d6174697665223a747275652c2270726f626162696c697479223a302e32313534323539333239353735303639382c22636f6e666c6963745f73636f7265223a6e756c6c2c226b657074223a66616c73657d2c7b226e756d626572223a31372c226c6162656c223a22222c22696e666f726d6174697665223a747275652c2270726f626162696c697479223a302e33303131363831333032363333373339372c22636f6e666c6963745f73636f7265223a6e756c6c2c226b657074223a66616c73657d2c7b226e756d626572223a31382c226c6162656c223a22222c22696e666f726d6174697665223a747275652c2270726f626162696c697479223a302e3232373432313137383638343231392c22636f6e666c6963745f73636f7265223a6e756c6c2c226b657074223a66616c73657d2c7b226e756d626572223a31392c226c6162656c223a22222c22696e666f726d6174697665223a747275652c2270726f626162696c697479223a302e30353033373732333930383832353338362c22636f6e666c6963745f73636f7265223a6e756c6c2c226b657074223a66616c73657d2c7b226e756d626572223a32302c226c6162656c223a22222c22696e666f726d6174697665223a66616c73652c2270726f626162696c697479223a312e302c22636f6e666c6963745f73636f7265223a6e756c6c2c226b657074223a747275657d2c7b226e756d626572223a32312c226c6162656c223a22222c22696e666f726d6174697665223a747275652c2270726f626162696c697479223a302e363836333530393434313039383239312c22636f6e666c6963745f73636f7265223a6e756c6c2c226b657074223a747275657d2c7b226e756d626572223a32322c226c6162656c223a22222c22696e666f726d6174697665223a747275652c2270726f626162696c697479223a302e34383231353336313439313237343933332c22636f6e666c6963745f73636f7265223a6e756c6c2c226b657074223a66616c73657d2c7b226e756d626572223a32332c226c6162656c223a22222c22696e666f726d6174697665223a747275652c2270726f626162696c697479223a302e30353331363131323037313835383636352c22636f6e666c6963745f73636f7265223a6e756c6c2c226b657074223a66616c73657d2c7b226e756d626572223a32342c226c6162656c223a22222c22696e666f726d6174697665223a747275652c2270726f626162696c697479223a302e363836333530393434313039383239312c22636f6e666c6963745f73636f7265223a6e756c6c2c226b657074223a747275657d5d2c22747265655f736561726368223a7b2273637265656e6564223a7b226c656e677468223a31332c22636f6e73697374656e63795f696e646578223a312e302c22726574656e74696f6e5f696e646578223a312e302c2272657363616c65645f636f6e73697374656e63795f696e646578223a312e302c2270726f76656e5f6f7074696d616c223a747275652c22616c6c5f74726565735f6c6973746564223a747275652c227472656573223a5b222854302c54312c28282854322c5433292c2854362c543729292c2854342c54352929293b225d2c227374726963745f636f6e73656e737573223a222854302c54312c28282854322c5433292c2854362c543729292c2854342c54352929293b222c226e65787573223a22234e455855535c6e424547494e20544158413b5c6e202044494d454e53494f4e53204e5441583d383b5c6e20205441584c4142454c532054302054312054322054332054342054352054362054373b5c6e454e443b5c6e424547494e2054524545533b5c6e20205452454520747265655f31203d205b26555d202854302c54312c28282854322c5433292c2854362c543729292c2854342c54352929293b5c6e454e443b5c6e222c2263686172616374657273223a5b7b226e756d626572223a312c226c6162656c223a22222c22776569676874223a312c226368616e676573223a312c226d696e696d756d5f706f737369626c65223a312c226d6178696d756d5f706f737369626c65223a322c22636f6e73697374656e63795f696e646578223a312e302c22726574656e74696f6e5f696e646578223a312e302c2272657363616c65645f636f6e73697374656e63795f696e646578223a312e302c226c656173745f6368616e676573223a312c226d6f73745f6368616e676573223a317d2c7b226e756d626572223a322c226c6162656c223a22222c22776569676874223a312c226368616e676573223a312c226d696e696d756d5f706f737369626c65223a312c226d6178696d756d5f706f737369626c65223a322c22636f6e73697374656e63795f696e646578223a312e302c22726574656e74696f6e5f696e646578223a312e302c2272657363616c65645f636f6e73697374656e63795f696e646578223a312e302c226c656173745f6368616e676573223a312c226d6f73745f6368616e676573223a317d2c7b226e756d626572223a342c226c6162656c223a22222c22776569676874223a312c226368616e676573223a312c226d696e696d756d5f706f737369626c65223a312c226d6178696d756d5f706f737369626c65223a322c22636f6e73697374656e63795f696e646578223a312e302c22726574656e74696f6e5f696e646578223a312e302c2272657363616c65645f636f6e73697374656e63795f696e646578223a312e302c226c656173745f6368616e676573223a312c226d6f73745f6368616e676573223a317d2c7b226e756d626572223a352c226c6162656c223a22222c22776569676874223a312c226368616e676573223a312c226d696e696d756d5f706f737369626c65223a312c226d6178696d756d5f706f737369626c65223a322c22636f6e73697374656e63795f696e646578223a312e302c22726574656e74696f6e5f696e646578223a312e302c2272657363616c65645f636f6e73697374656e63795f696e646578223a312e302c226c656173745f6368616e676573223a312c226d6f73745f6368616e676573223a317d2c7b226e756d626572223a362c226c6162656c223a22222c22776569676874223a312c226368616e676573223a312c226d696e696d756d5f706f737369626c65223a312c226d6178696d756d5f706f737369626c65223a322c22636f6e73697374656e63795f696e646578223a312e302c22726574656e74696f6e5f696e646578223a312e302c2272657363616c65645f636f6e73697374656e63795f696e646578223a312e302c226c656173745f6368616e676573223a312c226d6f73745f6368616e676573223a317d2c7b226e756d626572223a372c226c6162656c223a22222c22776569676874223a312c226368616e676573223a312c226d696e696d756d5f706f737369626c65223a312c226d6178696d756d5f706f737369626c65223a322c22636f6e73697374656e63795f696e646578223a312e302c22726574656e74696f6e5f696e646578223a312e302c2272657363616c65645f636f6e73697374656e63795f696e646578223a312e302c226c656173745f6368616e676573223a312c226d6f73745f6368616e676573223a317d2c7b226e756d626572223a392c226c6162656c223a22222c22776569676874223a312c226368616e676573223a312c226d696e696d756d5f706f737369626c65223a312c226d6178696d756d5f706f737369626c65223a322c22636f6e73697374656e63795f696e646578223a312e302c22726574656e74696f6e5f696e646578223a312e302c2272657363616c65645f636f6e73697374656e63795f696e646578223a312e302c226c656173745f6368616e676573223a312c226d6f73745f6368616e676573223a317d2c7b226e756d626572223a31302c226c6162656c223a22222c22776569676874223a312c226368616e676573223a312c226d696e696d756d5f706f737369626c65223a312c226d6178696d756d5f706f737369626c65223a322c22636f6e73697374656e63795f696e646578223a312e302c22726574656e74696f6e5f696e646578223a312e302c2272657363616c65645f636f6e73697374656e63795f696e646578223a312e302c226c656173745f6368616e676573223a312c226d6f73745f6368616e676573223a317d2c7b226e756d626572223a31312c226c6162656c223a22222c22776569676874223a312c226368616e676573223a312c226d696e696d756d5f706f737369626c65223a312c226d6178696d756d5f706f737369626c65223a322c22636f6e73697374656e63795f696e646578223a312e302c22726574656e74696f6e5f696e646578223a312e302c2272657363616c65645f636f6e73697374656e63795f696e646578223a312e302c226c656173745f6368616e676573223a312c226d6f73745f6368616e676573223a317d2c7b226e756d626572223a31322c226c6162656c223a22222c22776569676874223a312c226368616e676573223a312c226d696e696d756d5f706f737369626c65223a312c226d6178696d756d5f706f737369626c65223a322c22636f6e73697374656e63795f696e646578223a312e302c22726574656e74696f6e5f696e646578223a312e302c2272657363616c65645f636f6e73697374656e63795f696e646578223a312e302c226c656173745f6368616e676573223a312c226d6f73745f6368616e676573223a317d2c7b226e756d626572223a32302c226c6162656c223a22222c22776569676874223a312c226368616e676573223a312c226d696e696d756d5f706f737369626c65223a312c226d6178696d756d5f706f737369626c65223a312c22636f6e73697374656e63795f696e646578223a312e302c22726574656e74696f6e5f696e646578223a6e756c6c2c2272657363616c65645f636f6e73697374656e63795f696e646578223a6e756c6c2c226c656173745f6368616e676573223a312c226d6f73745f6368616e676573223a317d2c7b226e756d626572223a32312c226c6162656c223a22222c22776569676874223a312c226368616e676573223a312c226d696e696d756d5f706f737369626c65223a312c226d6178696d756d5f706f737369626c65223a342c22636f6e73697374656e63795f696e646578223a312e302c22726574656e74696f6e5f696e646578223a312e302c2272657363616c65645f636f6e73697374656e63795f696e646578223a312e302c226c656173745f6368616e676573223a312c226d6f73745f6368616e676573223a317d2c7b226e756d626572223a32342c226c6162656c223a22222c22776569676874223a312c226368616e676573223a312c226d696e696d756d5f706f737369626c65223a312c226d6178696d756d5f706f737369626c65223a332c22636f6e73697374656e63795f696e646578223a312e302c22726574656e74696f6e5f696e646578223a312e302c2272657363616c65645f636f6e73697374656e63795f696e646578223a312e302c226c656173745f6368616e676573223a312c226d6f73745f6368616e676573223a317d5d2c22626f6f747374726170223a6e756c6c2c226e6f7469636573223a5b5d7d2c226f6e5f66756c6c5f6d6174726978223a7b226c656e677468223a33392c22636f6e73697374656e63795f696e646578223a302e363135333834363135333834363135342c22726574656e74696f6e5f696e646578223a302e363035323633313537383934373336382c2272657363616c65645f636f6e73697374656e63795f696e646578223a302e333732343639363335363237353330347d2c2266756c6c5f6d61747269785f736561726368223a7b226c656e677468223a33382c22636f6e73697374656e63795f696e646578223a302e3633313537383934373336383432312c22726574656e74696f6e5f696e646578223a302e3633313537383934373336383432312c2272657363616c65645f636f6e73697374656e63795f696e646578223a302e33393838393139363637353930303237347d7d2c226e6f7469636573223a5b5d7d');


--
-- Data for Name: keys; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.keys VALUES ('00000000-0000-0000-0000-000000000000', '00000000-0000-0000-0000-000000000000', 'operator', 'operator', '\xab946602ad6f5f2b5d7e5c3f58c0a00c1f242653c32eed3cdc7520107c2d69dc', '2027-01-08 12:23:37.520064+00', NULL);
INSERT INTO public.keys VALUES ('01a2f541-2830-7380-8e68-d1f1e29462a1', '00000000-0000-0000-0000-000000000000', 'lims', 'predict', '\xd444fe47abe3e342431e114d37158d6c1b2437525c8fd16b08cf1061d5bf2530', '2027-01-08 12:23:37.776909+00', NULL);
INSERT INTO public.keys VALUES ('01a2f541-2834-77aa-acca-25a513c508ca', '00000000-0000-0000-0000-000000000000', 'revoked', 'train', '\xb928a5d38e677aadeb304157a4c95d74e3bd27065bea31a98d9f36d323927c9f', '2027-01-08 12:23:37.780355+00', '2027-01-08 12:23:37.784884+00');
INSERT INTO public.keys VALUES ('01a2f541-283c-71bf-8c65-52a3f50f8976', '01a2f541-283c-71bf-8c65-52a40bffc2f0', 'admin', 'admin', '\xca74737ff4e05d85120b03c173cd01a0fb4eee972d43f180b37a8607e95b51d8', '2027-01-08 12:23:37.788783+00', NULL);


--
-- Data for Name: model_names; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.model_names VALUES ('00000000-0000-0000-0000-000000000000', 'screen', 1, 1, NULL);
INSERT INTO public.model_names VALUES ('00000000-0000-0000-0000-000000000000', 'gut', 2, 2, 1);


--
-- Data for Name: models; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.models VALUES ('01a2f541-2781-728e-82df-c42298841d47', '00000000-0000-0000-0000-000000000000', 'gut', 1, 'outcome', '01a2f541-2771-7247-bca3-295149189438', '01a2f541-275a-736e-bac7-54f137a72f06', '2027-01-08 12:23:37.603038+00', '{"method":{"kind":"random_forest","trees":5,"mtry":null},"task":"classification","outcome":"diagnosis","classes":["case","control"],"positive_class":"case","threshold":0.5,"class_weights":{"case":1.0,"control":1.0},"calibration":{"classes":{"softness":0.002,"softmax":{"slope":0.09974706902755572,"biases":[0.12129929889124802,-0.12129929889030808],"floor":0.07692307692307693}}},"coverage_level":0.9,"group_by":null,"covariates":[],"seed":0,"n_samples":12,"n_features":12,"min_mean_abundance":0.00001,"min_depth":100,"min_known_fraction":0.5,"rarefy_to":1000,"details":{"mtry":2,"mtry_tried":[2,4]},"input_hashes":{"metadata":"aa7a7578e355795fc0d2f3bd4750907cd04940afc7a54927b7cab0e966cc2b1a","table":"491641764aaff87ec7c9bc7a8bfc9f4bf34f135e095af766685f8159676b555e","taxonomy":"191bdf607d33496db5721a1cd09cc7cf581435d822cb53fecd8911121b1322f0","tree":"2dd974ba4048ae0f4d7661f8c22d830a852cb6d42abbbd1b4a453124bc73ce1f"},"software_version":"0.1.0","notices":[{"code":"task_inferred","message":"''diagnosis'' holds text, so the task is classification"},{"code":"positive_class_inferred","message":"the positive class is ''case''; set `positive_class` to change that"},{"code":"not_validated","message":"validation was skipped, so nothing is known of this model''s accuracy"}]}', '\x50434d4f010c054f54555f31064f54555f3130064f54555f3131064f54555f3132054f54555f32054f54555f33054f54555f34054f54555f35054f54555f36054f54555f37054f54555f38054f54555f390001e8070064000000000000e03f09646961676e6f73697302046361736507636f6e74726f6cffffffffffffefffffffffffffffef7f00000c000100000000000000f03f0400020500010204060900c876be3d81808080088080808008010e2d323d8180808008808080800800022b873d81808080080302c64b373e808080800881808080080721b0f23d058180808008080c02ab3d80808080088180808008002731883d0780808080080bfca9f13c08818080800808e5d0a23d808080800881808080080908040606070504010a0208020705030402010001020200000000000000000000000000000000ffffffffffffefffffffffffffffef7f000100fca9f1d24d62603f715f581f0689b93f0201f000c489780dbf3f015ef8c289780dbfbf143bb1133bb1b33f01000200000000000000000000000000000000cdccccccccccec3f02000000000000f03f000000000000f03f010080300000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000e82c27cf20c60d0f3b12ea190000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000d5001cd81cdf1b1e1b30c72e0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000d22e22eb21e225172000c0240000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000e31c1dd12dc8181b2d2de1000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000e22231e023e52d331c16e22b0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000eb203beb23e33b231c1ce2260000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000e21f00e71de831401f21d2290000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000e73017ea1fe24f2d191ae6000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000e31d16db24df201c2d00b9260000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000ec001ced22c60d0d2d4ee41c0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000e42c00e22cc22e18341b00170000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000e51c3ce53ad41012220ee5310000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000c000000000021cd40000000000021cd4000000000805fce40000000000021cd40000000008097ce40000000008097ce40000000000021cd40000000000021cd4000000000805fce40000000000021cd40000000000021cd40000000000021cd400000000000f88cc00c336b5f5f42616374657269613b705f5f50303b635f5f43303b6f5f5f4f303b665f5f46303b675f5f47303b735f5f47305f737030336b5f5f42616374657269613b705f5f50313b635f5f43313b6f5f5f4f313b665f5f46313b675f5f47343b735f5f47345f737039346b5f5f42616374657269613b705f5f50313b635f5f43313b6f5f5f4f313b665f5f46313b675f5f47353b735f5f47355f73703130346b5f5f42616374657269613b705f5f50313b635f5f43313b6f5f5f4f313b665f5f46313b675f5f47353b735f5f47355f73703131336b5f5f42616374657269613b705f5f50303b635f5f43303b6f5f5f4f303b665f5f46303b675f5f47303b735f5f47305f737031336b5f5f42616374657269613b705f5f50303b635f5f43303b6f5f5f4f303b665f5f46303b675f5f47313b735f5f47315f737032336b5f5f42616374657269613b705f5f50303b635f5f43303b6f5f5f4f303b665f5f46303b675f5f47313b735f5f47315f737033336b5f5f42616374657269613b705f5f50303b635f5f43303b6f5f5f4f303b665f5f46303b675f5f47323b735f5f47325f737034336b5f5f42616374657269613b705f5f50303b635f5f43303b6f5f5f4f303b665f5f46303b675f5f47323b735f5f47325f737035336b5f5f42616374657269613b705f5f50313b635f5f43313b6f5f5f4f313b665f5f46313b675f5f47333b735f5f47335f737036336b5f5f42616374657269613b705f5f50313b635f5f43313b6f5f5f4f313b665f5f46313b675f5f47333b735f5f47335f737037336b5f5f42616374657269613b705f5f50313b635f5f43313b6f5f5f4f313b665f5f46313b675f5f47343b735f5f47345f7370380c8bb30f9f6157b83fdcf97e6abc74b33f59f28b25bf58ba3f549c7df80cbbb23fb9490c022b87b63fcdccccccccccbc3f894160e5d022bb3f3bb4c876be9fb23fe889fa374219ad3f59f28b25bf58b23fd122dbf97e6ab43f875d0172afb9b03f0c7368913dec51383dd578693da245b63de3a59b3d4c37893d3108ac3d1283403df4fd543db81e853d60e5503d4260653d0117000001020204040107070909000c0d0d0f0f0c1212141417000000000000000085eb51b81e85db3f48e17a14ae47d13f295c8fc2f528bc3f7b14ae47e17ac43f85eb51b81e85db3ff6285c8fc2f5d83fb81e85eb51b8ae3f000000000000d03f0ad7a3703d0ab73fc3f5285c8fc2d53f9a9999999999d93f8fc2f5285c8fd23fae47e17a14aed73fb81e85eb51b8ce3f000000000000d03ff6285c8fc2f5d83f9a9999999999a93fb81e85eb51b8ae3f333333333333c33fb81e85eb51b8ae3fb81e85eb51b8de3f713d0ad7a370dd3f17000000054f54555f3100054f54555f32054f54555f3300054f54555f3400054f54555f35054f54555f360000054f54555f3700054f54555f38054f54555f3900064f54555f313000064f54555f3131064f54555f3132010c000405060708090a0b010203170000803f8195033f83c08a3e7368913d2b87163ee3a59b3d4c37893d1b2f5d3e3108ac3daaf1d23d1283403df4fd543d1283003f68916d3eb81e853d508d173e60e5503d4260653daaf1523eec51383da01a2f3ed578693da245b63d');
INSERT INTO public.models VALUES ('01a2f541-279d-73d4-8db5-a0ad3dd97084', '00000000-0000-0000-0000-000000000000', 'gut', 2, 'outcome', '01a2f541-2788-76ee-a794-cee7bd9451a2', '01a2f541-275a-736e-bac7-54f137a72f06', '2027-01-08 12:23:37.630412+00', '{"method":{"kind":"ridge","lambda":null,"inputs":"features","transform":"log"},"task":"classification","outcome":"diagnosis","classes":["case","control"],"positive_class":"case","threshold":0.5,"class_weights":{"case":1.0,"control":1.0},"calibration":{"classes":{"softness":0.05,"softmax":{"slope":0.698417335342092,"biases":[-0.1338937405969189,0.1338937405972519],"floor":0.07692307692307693}}},"coverage_level":0.9,"group_by":null,"covariates":[{"name":"age","levels":null}],"seed":0,"n_samples":11,"n_features":12,"min_mean_abundance":0.00001,"min_depth":100,"min_known_fraction":0.5,"rarefy_to":null,"details":{"alpha":0.0,"lambda":0.5941543158166054,"equations":[{"class":"control","intercept":3.153287804449975,"coefficients":{"OTU_1":-0.3037925657946204,"OTU_10":-0.05918757653577693,"OTU_11":0.06417851425721796,"OTU_12":0.005136774563733065,"OTU_2":-0.6108509441545127,"OTU_3":-0.41423464867692605,"OTU_4":0.10876858272918123,"OTU_5":0.2123703308391178,"OTU_6":0.570086186308097,"OTU_7":0.006985154813316327,"OTU_8":-0.01603653909833714,"OTU_9":0.14659411712928602,"age":-0.21510041335222513}}]},"input_hashes":{"metadata":"aa7a7578e355795fc0d2f3bd4750907cd04940afc7a54927b7cab0e966cc2b1a","table":"491641764aaff87ec7c9bc7a8bfc9f4bf34f135e095af766685f8159676b555e","taxonomy":"191bdf607d33496db5721a1cd09cc7cf581435d822cb53fecd8911121b1322f0","tree":"2dd974ba4048ae0f4d7661f8c22d830a852cb6d42abbbd1b4a453124bc73ce1f"},"software_version":"0.1.0","notices":[{"code":"missing_covariate","message":"samples left out for having no ''age'': 1 (''S3'')"},{"code":"task_inferred","message":"''diagnosis'' holds text, so the task is classification"},{"code":"positive_class_inferred","message":"the positive class is ''case''; set `positive_class` to change that"},{"code":"no_better_than_chance","message":"the model''s AUC 0.861 cannot be told from what no information gives"}]}', '\x50434d4f010c054f54555f31064f54555f3130064f54555f3131064f54555f3132054f54555f32054f54555f33054f54555f34054f54555f35054f54555f36054f54555f37054f54555f38054f54555f39010361676500bae8a28b2e3a4740fb5af829a7430f400000000000001c4000000000000055400064000000000000e03f09646961676e6f73697302046361736507636f6e74726f6cffffffffffffefffffffffffffffef7f00000c010100000000000000f03f000201010102e8d7f4ee39094001010d0dcdc5b65f5671d3bff6ef1983d54daebfee32d7cb006eb03f796a216c4c0a753fb6fa7b47178ce3bf22ff3b0bd282dabf5973a70142d8bb3f7f1fcc74f32ecb3f4a07c362253ee23fa3e8b037779c7c3fe29fdfebe16b90bf7b9a6d9598c3c23f06195a0c6988cbbf0de9a28baee7cc214046175dd4635f1c405d74d12509782040bae8a2cb418f1d4046175d742b0a2240a38b2e7aa5262240d14517cdd0d1214074d14567574d214000000050c71b21405d74d1058d111d405d74d1a56be71c40000000a04022214000000000000000000101010000000000000000ffffffffffffefffffffffffffffef7f010002000102000000000000000001009a9999999999a93fb91ec84f6f59e63f02012e5e801a6e23c1bf010c8d801a6e23c13f143bb1133bb1b33f01000200000000000000000000000000000000cdccccccccccec3f02000000000000f03f000000000000f03f0100802c0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000eb001bec21c60c102e4ee61d0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000e5183ce33bd41313240be9310000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000e51f17da26df201b2b00b9250000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000d12f20e922e125151e00c0240000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000de242fe123e42e321b17e2290000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000e31d1cd02ec7191c2d29e2000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000d70019d61bdd181e1c31c72f0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000e62e16e920e2502e1819e5000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000e42b00e22bbf2e1a331a00160000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000e11c00e41be7303f2121d2290000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000ee2039eb26e23d251b1be2260000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000b000000000069cc40000000000069cc40000000000068ce40000000000068ce400000000000b8ce40000000000069cc40000000000069cc40000000000069cc40000000000069cc4000000000009acc400000000000b8ce400000000000688fc00c336b5f5f42616374657269613b705f5f50303b635f5f43303b6f5f5f4f303b665f5f46303b675f5f47303b735f5f47305f737030336b5f5f42616374657269613b705f5f50313b635f5f43313b6f5f5f4f313b665f5f46313b675f5f47343b735f5f47345f737039346b5f5f42616374657269613b705f5f50313b635f5f43313b6f5f5f4f313b665f5f46313b675f5f47353b735f5f47355f73703130346b5f5f42616374657269613b705f5f50313b635f5f43313b6f5f5f4f313b665f5f46313b675f5f47353b735f5f47355f73703131336b5f5f42616374657269613b705f5f50303b635f5f43303b6f5f5f4f303b665f5f46303b675f5f47303b735f5f47305f737031336b5f5f42616374657269613b705f5f50303b635f5f43303b6f5f5f4f303b665f5f46303b675f5f47313b735f5f47315f737032336b5f5f42616374657269613b705f5f50303b635f5f43303b6f5f5f4f303b665f5f46303b675f5f47313b735f5f47315f737033336b5f5f42616374657269613b705f5f50303b635f5f43303b6f5f5f4f303b665f5f46303b675f5f47323b735f5f47325f737034336b5f5f42616374657269613b705f5f50303b635f5f43303b6f5f5f4f303b665f5f46303b675f5f47323b735f5f47325f737035336b5f5f42616374657269613b705f5f50313b635f5f43313b6f5f5f4f313b665f5f46313b675f5f47333b735f5f47335f737036336b5f5f42616374657269613b705f5f50313b635f5f43313b6f5f5f4f313b665f5f46313b675f5f47333b735f5f47335f737037336b5f5f42616374657269613b705f5f50313b635f5f43313b6f5f5f4f313b665f5f46313b675f5f47343b735f5f47345f7370380c493b2d45d536b53f57491cd8e209b43f67f6a2606b91bb3f5bcab11c102fb33fddc5a87ec265b73fe908eaed13babb3fa1911c608805be3f22105914be54b43f0f1a3805a062ae3ff28222d779a2b03f197da7850115b33f017ae649c837af3f0c88928a3dd83f2a3db007633d03feab3db76d9b3d3532893daebdb13dbaa6463ddcdc463d199a6e3d8b27373d75584f3d0117000001020204040107070909000c0d0d0f0f0c1212141417000000000000000085eb51b81e85db3f48e17a14ae47d13f295c8fc2f528bc3f7b14ae47e17ac43f85eb51b81e85db3ff6285c8fc2f5d83fb81e85eb51b8ae3f000000000000d03f0ad7a3703d0ab73fc3f5285c8fc2d53f9a9999999999d93f8fc2f5285c8fd23fae47e17a14aed73fb81e85eb51b8ce3f000000000000d03ff6285c8fc2f5d83f9a9999999999a93fb81e85eb51b8ae3f333333333333c33fb81e85eb51b8ae3fb81e85eb51b8de3f713d0ad7a370dd3f17000000054f54555f3100054f54555f32054f54555f3300054f54555f3400054f54555f35054f54555f360000054f54555f3700054f54555f38054f54555f3900064f54555f313000064f54555f3131064f54555f3132010c000405060708090a0b010203170000803fbd56053f9bb9403e88928a3dc5d9123eb76d9b3d3532893df0f8603eaebdb13d8d9bd63dbaa6463ddcdc463d8552f53ed4b1443e199a6e3da98ff53d8b27373d75584f3d3ca6463ed83f2a3d74d1253eb007633d03feab3d');
INSERT INTO public.models VALUES ('01a2f541-280d-7563-856c-b1a90690c2d7', '00000000-0000-0000-0000-000000000000', 'screen', 1, 'screener', '01a2f541-2806-773b-b569-4dd6c230ffe6', '01a2f541-276d-70e8-b63f-2bc1939dfc7d', '2027-01-08 12:23:37.742303+00', '{"settings":{"description":"conflict","classifier":"svm","delta":1,"tree_search":{"search":"exact","time_limit_seconds":600.0,"max_trees":2,"ratchet_patience":300,"bootstrap_replicates":0,"seed":1},"validation":{"folds":[2],"repeats":1},"seed":1},"matrix_hashes":["64565abe24d963cb32e0d0baede7e63c9448a54628677a9d22fd7a0572695db4"],"software_version":"0.1.0"}', '\x50435343010301010802543002543102543202543302543402543502543602543701010e032aa61107dbe525e23f555555555555d53fabaaaaaaaaaad23fd237df1c4534f03f555555555555e13fabaaaaaaaaaada3f5b3e992d91bcdc3f000000000000d03fabaaaaaaaaaaca3fa61107dbe525e23f555555555555d53fabaaaaaaaaaad23fd237df1c4534f03f555555555555e13fabaaaaaaaaaada3fa61107dbe525e23f555555555555d53fabaaaaaaaaaad23f2ca5c7ed0fb2f53fabaaaaaaaaaae63f000000000000e03fe4aa7a27d4abf73f000000000000e83f000000000000e03f946fdcc507adf73fabaaaaaaaaaaea3f555555555555dd3ff3bd301abf79f53f555555555555e53f000000000000d83fe4aa7a27d4abf73f000000000000e83f000000000000e03ff38b362387aae43f555555555555dd3fabaaaaaaaaaad23fd237df1c4534f03f555555555555e13fabaaaaaaaaaada3ff38b362387aae43f555555555555dd3fabaaaaaaaaaad23f0e0000000000003e400000000000003e407cad1f3e83c819400000000000003e400000000000003e400000000000003e400000000000003ec00000000000003ec07cad1f3e83c819c00000000000003ec00000000000003ec00000000000003ec00000000000003e400000000000003ec000000000c4bac7bfd397972a90e0f73f0201e557e7000d579bbf01e55de6000d579b3f143bb1133bb1a33f');


--
-- Data for Name: prediction_records; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.prediction_records VALUES ('01a2f541-27e4-7765-9561-43a379c631c5', '00000000-0000-0000-0000-000000000000', '2027-01-08 12:23:37.700697+00', '00000000-0000-0000-0000-000000000000', 'operator', '01a2f541-27da-7349-bcaa-38d1ca7c32a3', '01a2f541-2781-728e-82df-c42298841d47', 'gut', 1, '\x22249aa61fd2594e50910aa574afbb97', 'bbb5d6be639144ca39914eebe1dab7b30453322283ae495f1b262c912a2f9118', '{"sample_id":"E1","status":"ok","label":"case","probabilities":{"case":0.5594778314324986,"control":0.4405221685675013},"label_set":["case","control"],"coverage_level":0.9,"novel":false,"quality":{"known_fraction":1.0,"n_known_features":12,"n_unknown_features":0,"depth":2855}}');
INSERT INTO public.prediction_records VALUES ('01a2f541-27e4-7765-9561-43a437a383bc', '00000000-0000-0000-0000-000000000000', '2027-01-08 12:23:37.700704+00', '00000000-0000-0000-0000-000000000000', 'operator', '01a2f541-27da-7349-bcaa-38d1ca7c32a3', '01a2f541-2781-728e-82df-c42298841d47', 'gut', 1, '\x713a5bb2d170c8684937ab1dd0311be8', 'a8611e670885d96318c5304ae7a334aa85cb65b998da6e2a3b740e274883ada0', '{"sample_id":"E2","status":"ok","label":"case","probabilities":{"case":0.5220479184129997,"control":0.4779520815870003},"label_set":["case","control"],"coverage_level":0.9,"novel":false,"quality":{"known_fraction":1.0,"n_known_features":12,"n_unknown_features":0,"depth":2247}}');
INSERT INTO public.prediction_records VALUES ('01a2f541-27e4-7765-9561-43a5aecb8a3a', '00000000-0000-0000-0000-000000000000', '2027-01-08 12:23:37.700707+00', '00000000-0000-0000-0000-000000000000', 'operator', '01a2f541-27da-7349-bcaa-38d1ca7c32a3', '01a2f541-2781-728e-82df-c42298841d47', 'gut', 1, '\x183499aaeec2b9ca37bd647ae892902f', '6acca8382fae261f33bd44c6563c9d4ec540a7ae2bcb52c8222851d0fb53253d', '{"sample_id":"E3","status":"ok","label":"case","probabilities":{"case":0.6839592425575713,"control":0.31604075744242865},"label_set":["case","control"],"coverage_level":0.9,"novel":false,"quality":{"known_fraction":1.0,"n_known_features":10,"n_unknown_features":0,"depth":1835}}');
INSERT INTO public.prediction_records VALUES ('01a2f541-2843-71f5-ae89-354b47d8bff7', '00000000-0000-0000-0000-000000000000', '2027-01-08 12:23:37.795444+00', '00000000-0000-0000-0000-000000000000', 'operator', '01a2f541-2840-7047-b88e-386bc33ea1b2', '01a2f541-2781-728e-82df-c42298841d47', 'gut', 1, '\x2a5f06422d35ac8977cbf311a3178de2', 'd5392f887ce0ecac779002c92cf344c0eea6f4ec42cef64649cfba69ad8ede06', '{"sample_id":"N2","status":"ok","label":"case","probabilities":{"case":0.5426184465439516,"control":0.4573815534560484},"label_set":["case","control"],"coverage_level":0.9,"novel":true,"quality":{"known_fraction":0.941918354,"n_known_features":12,"n_unknown_features":2,"depth":3013}}');
INSERT INTO public.prediction_records VALUES ('01a2f541-2843-71f5-ae89-354cf504e6e2', '00000000-0000-0000-0000-000000000000', '2027-01-08 12:23:37.795452+00', '00000000-0000-0000-0000-000000000000', 'operator', '01a2f541-2840-7047-b88e-386bc33ea1b2', '01a2f541-2781-728e-82df-c42298841d47', 'gut', 1, '\x2da09e1fac71f1257e0efcb158f2d71e', '1a3bee09068eca9547fc5efcd88b164529b28bc09c75d7144e72794ff6caf3ec', '{"sample_id":"N3","status":"ok","label":"case","probabilities":{"case":0.6839592425575713,"control":0.31604075744242865},"label_set":["case","control"],"coverage_level":0.9,"novel":false,"quality":{"known_fraction":0.982832618,"n_known_features":11,"n_unknown_features":1,"depth":3495}}');
INSERT INTO public.prediction_records VALUES ('01a2f541-2847-7563-a292-7c4047d27962', '00000000-0000-0000-0000-000000000000', '2027-01-08 12:23:37.7998+00', '00000000-0000-0000-0000-000000000000', 'operator', '01a2f541-2846-71ee-b825-ee7b8ff5a48c', '01a2f541-279d-73d4-8db5-a0ad3dd97084', 'gut', 2, '\x2a5f06422d35ac8977cbf311a3178de2', '6f76967bea1c4ac2e5a0b36160d64255d21e6f926990c946c0441a0d10d3675c', '{"sample_id":"N2","status":"ok","label":"control","probabilities":{"case":0.3248074254207141,"control":0.6751925745792859},"label_set":["case","control"],"coverage_level":0.9,"novel":false,"quality":{"known_fraction":0.941918354,"n_known_features":12,"n_unknown_features":2,"depth":3013}}');
INSERT INTO public.prediction_records VALUES ('01a2f541-2847-7563-a292-7c410b63ae76', '00000000-0000-0000-0000-000000000000', '2027-01-08 12:23:37.799805+00', '00000000-0000-0000-0000-000000000000', 'operator', '01a2f541-2846-71ee-b825-ee7b8ff5a48c', '01a2f541-279d-73d4-8db5-a0ad3dd97084', 'gut', 2, '\x2da09e1fac71f1257e0efcb158f2d71e', 'ba3cf38797788873d62f3128e8ce2d51a64121320c3487b1fbcb4cbd482ecc2b', '{"sample_id":"N3","status":"ok","label":"case","probabilities":{"case":0.6131225512480842,"control":0.38687744875191565},"label_set":["case","control"],"coverage_level":0.9,"novel":false,"quality":{"known_fraction":0.982832618,"n_known_features":11,"n_unknown_features":1,"depth":3495}}');
INSERT INTO public.prediction_records VALUES ('01a2f541-2847-7563-a292-7c425dbb62f1', '00000000-0000-0000-0000-000000000000', '2027-01-08 12:23:37.799807+00', '00000000-0000-0000-0000-000000000000', 'operator', '01a2f541-2846-71ee-b825-ee7b8ff5a48c', '01a2f541-279d-73d4-8db5-a0ad3dd97084', 'gut', 2, '\x9b21f483e08ee84db4ca9b81d9e07792', 'd5392f887ce0ecac779002c92cf344c0eea6f4ec42cef64649cfba69ad8ede06', '{"sample_id":"missing-age","status":"refused","reason_code":"unusable_covariate","reason":"the covariate ''age'' is missing","quality":{"known_fraction":0.941918354,"n_known_features":12,"n_unknown_features":2,"depth":3013}}');


--
-- Data for Name: projects; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.projects VALUES ('01a2f541-283c-71bf-8c65-52a40bffc2f0', 'second', true, NULL, 'whsec_jRYtw073iBfHi0+g3HOq1L5vzEYQmGh7');
INSERT INTO public.projects VALUES ('00000000-0000-0000-0000-000000000000', 'default', true, NULL, 'whsec_0ItVJKx5ctXgbE0+Xmqh8/baQAjZqZG+');


--
-- Data for Name: reports; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.reports VALUES ('01a2f541-2781-728e-82df-c42298841d47', '{"task":"classification","threshold":0.5,"group_by":null,"positive_class":"case","metrics":{},"confounding":[],"comparison":{"methods":[],"differences":[]},"folds":[],"n_would_be_refused":0,"n_novel":0,"predictions":[],"notices":[{"code":"task_inferred","message":"''diagnosis'' holds text, so the task is classification"},{"code":"positive_class_inferred","message":"the positive class is ''case''; set `positive_class` to change that"},{"code":"not_validated","message":"validation was skipped, so nothing is known of this model''s accuracy"}],"importance":{"features":[{"id":"OTU_1","taxon":"s__G0_sp0","share":0.4510761326170273,"fold_shares":[],"stability":null},{"id":"OTU_10","taxon":"s__G4_sp9","share":0.1897876186172616,"fold_shares":[],"stability":null},{"id":"OTU_6","taxon":"s__G2_sp5","share":0.12786396880386935,"fold_shares":[],"stability":null},{"id":"OTU_5","taxon":"s__G2_sp4","share":0.10860069287543303,"fold_shares":[],"stability":null},{"id":"OTU_9","taxon":"s__G4_sp8","share":0.06652608324546869,"fold_shares":[],"stability":null},{"id":"OTU_11","taxon":"s__G5_sp10","share":0.0561455038409399,"fold_shares":[],"stability":null}],"clades":[{"taxon":"f__F0","n_features":3,"first_feature":"OTU_1","last_feature":"OTU_3","share":0.4510761326170273,"fold_shares":[],"stability":null},{"taxon":"g__G2","n_features":2,"first_feature":"OTU_5","last_feature":"OTU_6","share":0.23646466167930238,"fold_shares":[],"stability":null}],"covariates":[]},"ordination":{"metric":"bray_curtis","eigenvalues":[0.4150622992140114,0.25754243954897693],"proportion_explained":[0.3624235583278879,0.2248805722382851],"coordinates":[[-0.16933154358563937,-0.09969867655515795],[0.20613913734391298,-0.020955149728074902],[-0.22180757190836267,0.041845961893441364],[0.3342386657891064,0.013433332275608289],[0.12265701549070351,-0.1992782614332008],[-0.019306715675224028,0.2897345059173834],[-0.03242764626214684,0.17602888928650698],[0.23515668902175438,-0.08727253400523419],[-0.13710123837564128,0.1399157173344914],[-0.22987801868982505,-0.24488090123990855],[0.08938109664650876,0.03672758345709912],[-0.17771986979514678,-0.04560046720295465]],"observed":["case","case","control","case","case","control","control","case","control","control","case","control"]}}');
INSERT INTO public.reports VALUES ('01a2f541-279d-73d4-8db5-a0ad3dd97084', '{"task":"classification","threshold":0.5,"group_by":null,"positive_class":"case","metrics":{"auc":{"mean":0.8611111111111112,"sd":0.03928371006591924,"n_folds":2,"pooled":0.7666666666666667,"interval":[0.35042288025416,1.0]},"brier":{"mean":0.2302935936085277,"sd":0.007771763027884796,"n_folds":2,"pooled":0.2297940057595466,"interval":[0.1049501869470803,0.3741677000275733]},"coverage":{"mean":1.0,"sd":0.0,"n_folds":2,"pooled":1.0,"interval":[0.7150858470818455,1.0]},"error_rate":{"mean":0.26666666666666666,"sd":0.09428090415820632,"n_folds":2,"pooled":0.2727272727272727,"interval":[0.0,0.7145009614181467]},"npv":{"mean":0.8333333333333333,"sd":0.23570226039551587,"n_folds":2,"pooled":0.8,"interval":[0.36192881254230164,1.0]},"ppv":{"mean":0.6666666666666666,"sd":0.0,"n_folds":2,"pooled":0.6666666666666666,"interval":[0.00670033755922228,1.0]},"pr_auc":{"mean":0.875,"sd":0.05892556509887899,"n_folds":2,"pooled":0.7944444444444445,"interval":[0.46252104430784713,1.0]},"sensitivity":{"mean":0.8333333333333333,"sd":0.23570226039551587,"n_folds":2,"pooled":0.8,"interval":[0.2609135580870805,1.0]},"set_size":{"mean":2.0,"sd":0.0,"n_folds":2,"pooled":2.0,"interval":[2.0,2.0]},"specificity":{"mean":0.6666666666666666,"sd":0.0,"n_folds":2,"pooled":0.6666666666666666,"interval":[0.02690338845026652,1.0]}},"confusion_matrix":{"case":{"case":4,"control":1},"control":{"case":2,"control":4}},"curves":{"case":{"roc":[[0.0,0.0],[0.0,0.2],[0.0,0.4],[0.16666666666666666,0.4],[0.16666666666666666,0.6],[0.3333333333333333,0.6],[0.3333333333333333,0.8],[0.5,0.8],[0.6666666666666666,0.8],[0.6666666666666666,1.0],[0.8333333333333334,1.0],[1.0,1.0]],"precision_recall":[[0.2,1.0],[0.4,1.0],[0.4,0.6666666666666666],[0.6,0.75],[0.6,0.6],[0.8,0.6666666666666666],[0.8,0.5714285714285714],[0.8,0.5],[1.0,0.5555555555555556],[1.0,0.5],[1.0,0.45454545454545453]]}},"calibration":[{"n_predictions":11,"mean_predicted":0.5188124875430203,"mean_observed":0.45454545454545453}],"confounding":[{"predictor":"depth","is_column":false,"metrics":{"auc":{"mean":0.8611111111111112,"sd":0.03928371006591924,"n_folds":2,"pooled":0.8,"interval":[0.3062287064300009,1.0]},"brier":{"mean":0.2048562534754933,"sd":0.011073284277651559,"n_folds":2,"pooled":0.20556807114846906,"interval":[0.12726385479617136,0.2940565700079383]},"error_rate":{"mean":0.26666666666666666,"sd":0.09428090415820632,"n_folds":2,"pooled":0.2727272727272727,"interval":[0.0,0.7145009614181467]},"npv":{"mean":0.8,"sd":0.28284271247461906,"n_folds":2,"pooled":0.7142857142857143,"interval":[0.3757359312880714,1.0]},"ppv":{"mean":0.8333333333333333,"sd":0.23570226039551587,"n_folds":2,"pooled":0.75,"interval":[0.0,1.0]},"pr_auc":{"mean":0.875,"sd":0.05892556509887899,"n_folds":2,"pooled":0.7683333333333333,"interval":[0.4507359312880714,1.0]},"sensitivity":{"mean":0.6666666666666666,"sd":0.4714045207910317,"n_folds":2,"pooled":0.6,"interval":[0.0,1.0]},"specificity":{"mean":0.8333333333333333,"sd":0.23570226039551587,"n_folds":2,"pooled":0.8333333333333334,"interval":[0.36192881254230164,1.0]}},"model_advantage":{"auc":{"mean":0.0,"interval":null},"brier":{"mean":0.025437340133034392,"interval":[-0.12691265542601501,0.21428367556310712]},"error_rate":{"mean":0.0,"interval":[-0.4714045207910317,0.4714045207910318]},"npv":{"mean":0.033333333333333215,"interval":null},"ppv":{"mean":-0.16666666666666663,"interval":[-0.6380711874576984,0.4932996624407777]},"pr_auc":{"mean":0.0,"interval":null},"sensitivity":{"mean":0.16666666666666663,"interval":null},"specificity":{"mean":-0.16666666666666663,"interval":[-0.6380711874576984,0.06903559372884918]}}}],"comparison":{"methods":[{"name":"ridge","method":{"kind":"ridge","lambda":null,"inputs":"features","transform":"log"},"metrics":{"auc":{"mean":0.8611111111111112,"sd":0.03928371006591924,"n_folds":2,"pooled":0.7666666666666667,"interval":[0.35042288025416,1.0]},"brier":{"mean":0.2302935936085277,"sd":0.007771763027884796,"n_folds":2,"pooled":0.2297940057595466,"interval":[0.1049501869470803,0.3741677000275733]},"coverage":{"mean":1.0,"sd":0.0,"n_folds":2,"pooled":1.0,"interval":[0.7150858470818455,1.0]},"error_rate":{"mean":0.26666666666666666,"sd":0.09428090415820632,"n_folds":2,"pooled":0.2727272727272727,"interval":[0.0,0.7145009614181467]},"npv":{"mean":0.8333333333333333,"sd":0.23570226039551587,"n_folds":2,"pooled":0.8,"interval":[0.36192881254230164,1.0]},"ppv":{"mean":0.6666666666666666,"sd":0.0,"n_folds":2,"pooled":0.6666666666666666,"interval":[0.00670033755922228,1.0]},"pr_auc":{"mean":0.875,"sd":0.05892556509887899,"n_folds":2,"pooled":0.7944444444444445,"interval":[0.46252104430784713,1.0]},"sensitivity":{"mean":0.8333333333333333,"sd":0.23570226039551587,"n_folds":2,"pooled":0.8,"interval":[0.2609135580870805,1.0]},"set_size":{"mean":2.0,"sd":0.0,"n_folds":2,"pooled":2.0,"interval":[2.0,2.0]},"specificity":{"mean":0.6666666666666666,"sd":0.0,"n_folds":2,"pooled":0.6666666666666666,"interval":[0.02690338845026652,1.0]}}},{"name":"no_information","method":null,"metrics":{"auc":{"mean":0.5,"sd":0.0,"n_folds":2,"pooled":0.5,"interval":[0.4781762498950185,0.5218237501049815]},"brier":{"mean":0.255,"sd":0.007071067811865481,"n_folds":2,"pooled":0.25545454545454543,"interval":[0.18428932188134528,0.32571067811865473]},"error_rate":{"mean":0.55,"sd":0.07071067811865474,"n_folds":2,"pooled":0.5454545454545454,"interval":[0.12573593128807142,0.9506938426723768]},"npv":{"mean":0.5,"sd":null,"n_folds":1,"pooled":0.5,"interval":[0.0,1.0],"reason":"1 of 2 folds hold no negative answer"},"ppv":{"mean":0.4,"sd":null,"n_folds":1,"pooled":0.4,"interval":[0.0,1.0],"reason":"1 of 2 folds hold no positive answer"},"pr_auc":{"mean":0.45,"sd":0.07071067811865474,"n_folds":2,"pooled":0.4545454545454546,"interval":[0.12787357745946165,0.8490102550981233]},"sensitivity":{"mean":0.5,"sd":0.7071067811865476,"n_folds":2,"pooled":0.4,"interval":[0.0,1.0]},"specificity":{"mean":0.5,"sd":0.7071067811865476,"n_folds":2,"pooled":0.5,"interval":[0.0,0.5]}}}],"differences":[{"first":"ridge","second":"no_information","metrics":{"auc":{"mean":0.36111111111111116,"interval":null},"brier":{"mean":-0.024706406391472313,"interval":[-0.1607523138617534,0.13531622597069126]},"error_rate":{"mean":-0.2833333333333334,"interval":[-0.7959857496935803,0.26888339102187525]},"npv":{"mean":0.33333333333333326,"interval":null},"ppv":{"mean":0.2666666666666666,"interval":[-0.40508477546055355,0.8912776567147838]},"pr_auc":{"mean":0.425,"interval":null},"sensitivity":{"mean":0.33333333333333326,"interval":null},"specificity":{"mean":0.16666666666666663,"interval":[-0.5993656796187599,0.6380711874576984]}}}]},"folds":[{"repeat":1,"fold":"1","n_train":6,"n_test":5,"metrics":{"auc":0.8333333333333334,"brier":0.23578905994731994,"coverage":1.0,"error_rate":0.2,"npv":1.0,"ppv":0.6666666666666666,"pr_auc":0.8333333333333333,"sensitivity":1.0,"set_size":2.0,"specificity":0.6666666666666666}},{"repeat":1,"fold":"2","n_train":5,"n_test":6,"metrics":{"auc":0.8888888888888888,"brier":0.22479812726973547,"coverage":1.0,"error_rate":0.3333333333333333,"npv":0.6666666666666666,"ppv":0.6666666666666666,"pr_auc":0.9166666666666666,"sensitivity":0.6666666666666666,"set_size":2.0,"specificity":0.6666666666666666}}],"n_would_be_refused":0,"n_novel":0,"predictions":[{"sample_id":"S1","repeat":1,"fold":"1","observed":"control","label":"case","probabilities":{"case":0.6332485295009268,"control":0.3667514704990733},"label_set":["case","control"],"coverage_level":0.9,"novel":false},{"sample_id":"S2","repeat":1,"fold":"1","observed":"control","label":"control","probabilities":{"case":0.46239216430109753,"control":0.5376078356989025},"label_set":["case","control"],"coverage_level":0.9,"novel":false},{"sample_id":"S7","repeat":1,"fold":"1","observed":"case","label":"case","probabilities":{"case":0.5260859363989278,"control":0.4739140636010722},"label_set":["case","control"],"coverage_level":0.9,"novel":false},{"sample_id":"S8","repeat":1,"fold":"1","observed":"case","label":"case","probabilities":{"case":0.6628104058370858,"control":0.3371895941629141},"label_set":["case","control"],"coverage_level":0.9,"novel":false},{"sample_id":"S10","repeat":1,"fold":"1","observed":"control","label":"control","probabilities":{"case":0.47523017993792066,"control":0.5247698200620793},"label_set":["case","control"],"coverage_level":0.9,"novel":false},{"sample_id":"S4","repeat":1,"fold":"2","observed":"case","label":"case","probabilities":{"case":0.716696512121451,"control":0.283303487878549},"label_set":["case","control"],"coverage_level":0.9,"novel":false},{"sample_id":"S5","repeat":1,"fold":"2","observed":"control","label":"control","probabilities":{"case":0.26447713332518435,"control":0.7355228666748157},"label_set":["case","control"],"coverage_level":0.9,"novel":false},{"sample_id":"S6","repeat":1,"fold":"2","observed":"control","label":"case","probabilities":{"case":0.7163465539131622,"control":0.28365344608683773},"label_set":["case","control"],"coverage_level":0.9,"novel":false},{"sample_id":"S9","repeat":1,"fold":"2","observed":"control","label":"control","probabilities":{"case":0.2645749084354596,"control":0.7354250915645404},"label_set":["case","control"],"coverage_level":0.9,"novel":false},{"sample_id":"S11","repeat":1,"fold":"2","observed":"case","label":"case","probabilities":{"case":0.7165811959456607,"control":0.2834188040543393},"label_set":["case","control"],"coverage_level":0.9,"novel":false},{"sample_id":"S12","repeat":1,"fold":"2","observed":"case","label":"control","probabilities":{"case":0.2684938432563484,"control":0.7315061567436516},"label_set":["case","control"],"coverage_level":0.9,"novel":false}],"notices":[{"code":"missing_covariate","message":"samples left out for having no ''age'': 1 (''S3'')"},{"code":"task_inferred","message":"''diagnosis'' holds text, so the task is classification"},{"code":"positive_class_inferred","message":"the positive class is ''case''; set `positive_class` to change that"},{"code":"no_better_than_chance","message":"the model''s AUC 0.861 cannot be told from what no information gives"}],"importance":{"features":[{"id":"OTU_3","taxon":"s__G1_sp2","share":0.1460002444707904,"fold_shares":[0.050005141060231656,0.08403592949736349],"stability":0.5},{"id":"OTU_6","taxon":"s__G2_sp5","share":0.1361986736797376,"fold_shares":[0.027654381001954297,0.016647676968741986],"stability":0.0},{"id":"OTU_2","taxon":"s__G0_sp1","share":0.12781922916440316,"fold_shares":[0.121373582163789,0.05926047028887163],"stability":0.5},{"id":"OTU_10","taxon":"s__G4_sp9","share":0.09739574260498428,"fold_shares":[0.03645490753621933,0.052183855980728514],"stability":0.5},{"id":"OTU_5","taxon":"s__G2_sp4","share":0.08771470052225792,"fold_shares":[0.02763489249295724,0.03868722829163842],"stability":0.0},{"id":"OTU_1","taxon":"s__G0_sp0","share":0.08412364687233173,"fold_shares":[0.04793779180569646,0.021958355404591918],"stability":0.5},{"id":"OTU_11","taxon":"s__G5_sp10","share":0.06085760558720621,"fold_shares":[0.01888539413181485,0.14584845971332105],"stability":0.5},{"id":"OTU_4","taxon":"s__G1_sp3","share":0.058416505192496804,"fold_shares":[0.002339309446625129,0.03732526442246143],"stability":0.5},{"id":"OTU_9","taxon":"s__G4_sp8","share":0.0392324817573859,"fold_shares":[0.06592868186131713,0.028099281874306423],"stability":1.0},{"id":"OTU_8","taxon":"s__G3_sp7","share":0.02611245447823991,"fold_shares":[0.011878985173262462,0.11743828830686126],"stability":0.5},{"id":"OTU_7","taxon":"s__G3_sp6","share":0.011438756914384614,"fold_shares":[0.00015636431043315966,0.29952863449442446],"stability":0.5},{"id":"OTU_12","taxon":"s__G5_sp11","share":0.008553981979016134,"fold_shares":[0.5894227309973952,0.02335880267901704],"stability":1.0}],"clades":[{"taxon":"f__F0","n_features":6,"first_feature":"OTU_1","last_feature":"OTU_6","share":0.6402729999020176,"fold_shares":[0.2769450979712538,0.25791492487366885],"stability":0.0}],"covariates":[{"name":"age","share":0.11613597677676529,"fold_shares":[0.00032783801830409663,0.07562775207767257],"stability":0.5}]},"ordination":{"metric":"bray_curtis","eigenvalues":[0.3650522700178297,0.24812117045612725],"proportion_explained":[0.3518709717085426,0.2391620173888913],"coordinates":[[0.3660874736995087,-0.06688017064993927],[0.10239259933191505,-0.21949835062262668],[-0.1165767049060982,0.17242290823687845],[0.1115321086602851,0.014101912512728482],[-0.17280975359899364,0.04587331020145034],[-0.2486955117920695,-0.2146409997214897],[0.05608047666870095,0.2679575019674532],[0.2189023251160794,-0.0642275778818338],[-0.16631699311854914,-0.025621959726368288],[-0.1551153285554898,-0.09017927789973422],[0.004519308494710858,0.18069270358348158]],"observed":["case","case","control","case","control","control","control","case","control","case","control"]}}');
INSERT INTO public.reports VALUES ('01a2f541-280d-7563-856c-b1a90690c2d7', '{"description":"conflict","classifier":"svm","delta":1,"labels":[{"tree":"(T0,T1,((T2,T3),((T4,T5),(T6,T7))));","length":38,"proven_optimal":true,"n_good":14,"n_bad":10,"n_constant":0,"disputed_characters":[]}],"validation":[{"folds":2,"repeats":1,"accuracy":{"mean":0.8333333333333333,"sd":0.11785113019775789},"false_acceptance_rate":{"mean":0.2,"sd":0.0},"false_rejection_rate":{"mean":0.14285714285714285,"sd":0.20203050891044214},"auc":{"mean":0.9571428571428571,"sd":0.02020305089104422},"equal_error_rate":{"mean":0.17142857142857149,"sd":0.04040610178208844},"roc":[{"false_acceptance_rate":0.0,"true_acceptance_rate":0.0},{"false_acceptance_rate":0.0,"true_acceptance_rate":0.7857142857142857},{"false_acceptance_rate":0.02,"true_acceptance_rate":0.7857142857142857},{"false_acceptance_rate":0.04,"true_acceptance_rate":0.7857142857142857},{"false_acceptance_rate":0.06,"true_acceptance_rate":0.7857142857142857},{"false_acceptance_rate":0.08,"true_acceptance_rate":0.7857142857142857},{"false_acceptance_rate":0.1,"true_acceptance_rate":0.7857142857142857},{"false_acceptance_rate":0.12,"true_acceptance_rate":0.7857142857142857},{"false_acceptance_rate":0.14,"true_acceptance_rate":0.7857142857142857},{"false_acceptance_rate":0.16,"true_acceptance_rate":0.7857142857142857},{"false_acceptance_rate":0.18,"true_acceptance_rate":0.7857142857142857},{"false_acceptance_rate":0.2,"true_acceptance_rate":1.0},{"false_acceptance_rate":0.22,"true_acceptance_rate":1.0},{"false_acceptance_rate":0.24,"true_acceptance_rate":1.0},{"false_acceptance_rate":0.26,"true_acceptance_rate":1.0},{"false_acceptance_rate":0.28,"true_acceptance_rate":1.0},{"false_acceptance_rate":0.3,"true_acceptance_rate":1.0},{"false_acceptance_rate":0.32,"true_acceptance_rate":1.0},{"false_acceptance_rate":0.34,"true_acceptance_rate":1.0},{"false_acceptance_rate":0.36,"true_acceptance_rate":1.0},{"false_acceptance_rate":0.38,"true_acceptance_rate":1.0},{"false_acceptance_rate":0.4,"true_acceptance_rate":1.0},{"false_acceptance_rate":0.42,"true_acceptance_rate":1.0},{"false_acceptance_rate":0.44,"true_acceptance_rate":1.0},{"false_acceptance_rate":0.46,"true_acceptance_rate":1.0},{"false_acceptance_rate":0.48,"true_acceptance_rate":1.0},{"false_acceptance_rate":0.5,"true_acceptance_rate":1.0},{"false_acceptance_rate":0.52,"true_acceptance_rate":1.0},{"false_acceptance_rate":0.54,"true_acceptance_rate":1.0},{"false_acceptance_rate":0.56,"true_acceptance_rate":1.0},{"false_acceptance_rate":0.58,"true_acceptance_rate":1.0},{"false_acceptance_rate":0.6,"true_acceptance_rate":1.0},{"false_acceptance_rate":0.62,"true_acceptance_rate":1.0},{"false_acceptance_rate":0.64,"true_acceptance_rate":1.0},{"false_acceptance_rate":0.66,"true_acceptance_rate":1.0},{"false_acceptance_rate":0.68,"true_acceptance_rate":1.0},{"false_acceptance_rate":0.7,"true_acceptance_rate":1.0},{"false_acceptance_rate":0.72,"true_acceptance_rate":1.0},{"false_acceptance_rate":0.74,"true_acceptance_rate":1.0},{"false_acceptance_rate":0.76,"true_acceptance_rate":1.0},{"false_acceptance_rate":0.78,"true_acceptance_rate":1.0},{"false_acceptance_rate":0.8,"true_acceptance_rate":1.0},{"false_acceptance_rate":0.82,"true_acceptance_rate":1.0},{"false_acceptance_rate":0.84,"true_acceptance_rate":1.0},{"false_acceptance_rate":0.86,"true_acceptance_rate":1.0},{"false_acceptance_rate":0.88,"true_acceptance_rate":1.0},{"false_acceptance_rate":0.9,"true_acceptance_rate":1.0},{"false_acceptance_rate":0.92,"true_acceptance_rate":1.0},{"false_acceptance_rate":0.94,"true_acceptance_rate":1.0},{"false_acceptance_rate":0.96,"true_acceptance_rate":1.0},{"false_acceptance_rate":0.98,"true_acceptance_rate":1.0},{"false_acceptance_rate":1.0,"true_acceptance_rate":1.0}]}],"notices":[]}');


--
-- Data for Name: tickets; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.tickets VALUES ('00000000-0000-0000-0000-000000000000', '\x26152d453a0f9a9c4528463c1ce383dea7b43fbfac71b6f5446228ac05e52d38', '\x594c4a73a1b46ec500c534346f0b174a8db3c4f56c4f134a16b56d066676a618', '01a2f541-2755-75c8-8e4e-28e17e756aaa', '2027-01-08 12:23:37.558324+00');


--
-- Data for Name: trees; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.trees VALUES ('01a2f541-2751-730d-ab03-e9d8a2851779', '00000000-0000-0000-0000-000000000000', '2027-01-08 12:23:37.553394+00', '{"format":"newick","n_tips":12,"has_branch_lengths":true,"hash":"2dd974ba4048ae0f4d7661f8c22d830a852cb6d42abbbd1b4a453124bc73ce1f","notices":[]}', '\x504354520117000001020204040107070909000c0d0d0f0f0c1212141417000000000000000085eb51b81e85db3f48e17a14ae47d13f295c8fc2f528bc3f7b14ae47e17ac43f85eb51b81e85db3ff6285c8fc2f5d83fb81e85eb51b8ae3f000000000000d03f0ad7a3703d0ab73fc3f5285c8fc2d53f9a9999999999d93f8fc2f5285c8fd23fae47e17a14aed73fb81e85eb51b8ce3f000000000000d03ff6285c8fc2f5d83f9a9999999999a93fb81e85eb51b8ae3f333333333333c33fb81e85eb51b8ae3fb81e85eb51b8de3f713d0ad7a370dd3f17000000054f54555f3100054f54555f32054f54555f3300054f54555f3400054f54555f35054f54555f360000054f54555f3700054f54555f38054f54555f3900064f54555f313000064f54555f3131064f54555f313201066e657769636b004032646439373462613430343861653066346437363631663863323264383330613835326362366434326162626264316234613435333132346263373363653166');
INSERT INTO public.trees VALUES ('01a2f541-2755-75c8-8e4e-28e17e756aaa', '00000000-0000-0000-0000-000000000000', '2027-01-08 12:23:37.557336+00', '{"format":"newick","n_tips":2,"has_branch_lengths":true,"hash":"84f1e0d73382d9f20b091d960f4c60c6734704a0b89b389228ef5550f41166a8","notices":[]}', '\x504354520103000000030000000000000000000000000000f03f000000000000f03f03000141014201066e657769636b004038346631653064373333383264396632306230393164393630663463363063363733343730346130623839623338393232386566353535306634313136366138');


--
-- Name: _sqlx_migrations _sqlx_migrations_pkey; Type: CONSTRAINT; Schema: apalis; Owner: -
--

ALTER TABLE ONLY apalis._sqlx_migrations
    ADD CONSTRAINT _sqlx_migrations_pkey PRIMARY KEY (version);


--
-- Name: jobs jobs_pkey; Type: CONSTRAINT; Schema: apalis; Owner: -
--

ALTER TABLE ONLY apalis.jobs
    ADD CONSTRAINT jobs_pkey PRIMARY KEY (id);


--
-- Name: workers workers_pkey; Type: CONSTRAINT; Schema: apalis; Owner: -
--

ALTER TABLE ONLY apalis.workers
    ADD CONSTRAINT workers_pkey PRIMARY KEY (id);


--
-- Name: _sqlx_migrations _sqlx_migrations_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public._sqlx_migrations
    ADD CONSTRAINT _sqlx_migrations_pkey PRIMARY KEY (version);


--
-- Name: character_matrices character_matrices_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.character_matrices
    ADD CONSTRAINT character_matrices_pkey PRIMARY KEY (id);


--
-- Name: datasets datasets_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.datasets
    ADD CONSTRAINT datasets_pkey PRIMARY KEY (id);


--
-- Name: events events_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.events
    ADD CONSTRAINT events_pkey PRIMARY KEY (project_id, id);


--
-- Name: job_needs job_needs_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.job_needs
    ADD CONSTRAINT job_needs_pkey PRIMARY KEY (job_id, needed_id);


--
-- Name: job_records job_records_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.job_records
    ADD CONSTRAINT job_records_pkey PRIMARY KEY (id);


--
-- Name: job_results job_results_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.job_results
    ADD CONSTRAINT job_results_pkey PRIMARY KEY (job_id, name);


--
-- Name: keys keys_hash_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.keys
    ADD CONSTRAINT keys_hash_key UNIQUE (hash);


--
-- Name: keys keys_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.keys
    ADD CONSTRAINT keys_pkey PRIMARY KEY (id);


--
-- Name: model_names model_names_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.model_names
    ADD CONSTRAINT model_names_pkey PRIMARY KEY (project_id, name);


--
-- Name: models models_job_id_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.models
    ADD CONSTRAINT models_job_id_key UNIQUE (job_id);


--
-- Name: models models_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.models
    ADD CONSTRAINT models_pkey PRIMARY KEY (id);


--
-- Name: models models_project_id_name_version_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.models
    ADD CONSTRAINT models_project_id_name_version_key UNIQUE (project_id, name, version);


--
-- Name: prediction_records prediction_records_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.prediction_records
    ADD CONSTRAINT prediction_records_pkey PRIMARY KEY (project_id, id);


--
-- Name: projects projects_name_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.projects
    ADD CONSTRAINT projects_name_key UNIQUE (name);


--
-- Name: projects projects_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.projects
    ADD CONSTRAINT projects_pkey PRIMARY KEY (id);


--
-- Name: reports reports_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.reports
    ADD CONSTRAINT reports_pkey PRIMARY KEY (model_id);


--
-- Name: tickets tickets_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.tickets
    ADD CONSTRAINT tickets_pkey PRIMARY KEY (project_id, key_hash);


--
-- Name: trees trees_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.trees
    ADD CONSTRAINT trees_pkey PRIMARY KEY (id);


--
-- Name: idx_apalis_jobs_fetch_partial; Type: INDEX; Schema: apalis; Owner: -
--

CREATE INDEX idx_apalis_jobs_fetch_partial ON apalis.jobs USING btree (job_type, priority DESC, run_at) WHERE ((status = 'Pending'::text) OR ((status = 'Failed'::text) AND (attempts < max_attempts)));


--
-- Name: idx_apalis_jobs_lock_by; Type: INDEX; Schema: apalis; Owner: -
--

CREATE INDEX idx_apalis_jobs_lock_by ON apalis.jobs USING btree (lock_by);


--
-- Name: idx_apalis_workers_last_seen; Type: INDEX; Schema: apalis; Owner: -
--

CREATE INDEX idx_apalis_workers_last_seen ON apalis.workers USING btree (last_seen);


--
-- Name: idx_apalis_workers_worker_type; Type: INDEX; Schema: apalis; Owner: -
--

CREATE INDEX idx_apalis_workers_worker_type ON apalis.workers USING btree (worker_type);


--
-- Name: idx_jobs_idempotency_key; Type: INDEX; Schema: apalis; Owner: -
--

CREATE UNIQUE INDEX idx_jobs_idempotency_key ON apalis.jobs USING btree (job_type, idempotency_key);


--
-- Name: lidx; Type: INDEX; Schema: apalis; Owner: -
--

CREATE INDEX lidx ON apalis.jobs USING btree (lock_by);


--
-- Name: lsidx; Type: INDEX; Schema: apalis; Owner: -
--

CREATE INDEX lsidx ON apalis.workers USING btree (last_seen);


--
-- Name: unique_job_id; Type: INDEX; Schema: apalis; Owner: -
--

CREATE UNIQUE INDEX unique_job_id ON apalis.jobs USING btree (id);


--
-- Name: unique_worker_id; Type: INDEX; Schema: apalis; Owner: -
--

CREATE UNIQUE INDEX unique_worker_id ON apalis.workers USING btree (id);


--
-- Name: wtidx; Type: INDEX; Schema: apalis; Owner: -
--

CREATE INDEX wtidx ON apalis.workers USING btree (worker_type);


--
-- Name: character_matrices_by_project; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX character_matrices_by_project ON public.character_matrices USING btree (project_id, id);


--
-- Name: datasets_by_project; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX datasets_by_project ON public.datasets USING btree (project_id, id);


--
-- Name: job_needs_by_needed; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX job_needs_by_needed ON public.job_needs USING btree (needed_id);


--
-- Name: jobs_by_project; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX jobs_by_project ON public.job_records USING btree (project_id, id);


--
-- Name: jobs_by_status; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX jobs_by_status ON public.job_records USING btree (status, project_id);


--
-- Name: jobs_with_webhooks; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX jobs_with_webhooks ON public.job_records USING btree (webhook_due) WHERE (webhook_status = 'pending'::text);


--
-- Name: keys_by_project; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX keys_by_project ON public.keys USING btree (project_id, id);


--
-- Name: models_by_input; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX models_by_input ON public.models USING btree (input_id);


--
-- Name: models_by_project; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX models_by_project ON public.models USING btree (project_id, id);


--
-- Name: prediction_records_by_sample; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX prediction_records_by_sample ON public.prediction_records USING btree (project_id, sample_key, id);


--
-- Name: tickets_by_age; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX tickets_by_age ON public.tickets USING btree (created_at);


--
-- Name: trees_by_project; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX trees_by_project ON public.trees USING btree (project_id, id);


--
-- Name: jobs notify_workers; Type: TRIGGER; Schema: apalis; Owner: -
--

CREATE TRIGGER notify_workers AFTER INSERT ON apalis.jobs FOR EACH ROW EXECUTE FUNCTION apalis.notify_new_jobs();


--
-- Name: jobs fk_worker_lock_by; Type: FK CONSTRAINT; Schema: apalis; Owner: -
--

ALTER TABLE ONLY apalis.jobs
    ADD CONSTRAINT fk_worker_lock_by FOREIGN KEY (lock_by) REFERENCES apalis.workers(id);


--
-- Name: character_matrices character_matrices_project_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.character_matrices
    ADD CONSTRAINT character_matrices_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id);


--
-- Name: datasets datasets_project_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.datasets
    ADD CONSTRAINT datasets_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id);


--
-- Name: events events_project_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.events
    ADD CONSTRAINT events_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id);


--
-- Name: job_needs job_needs_job_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.job_needs
    ADD CONSTRAINT job_needs_job_id_fkey FOREIGN KEY (job_id) REFERENCES public.job_records(id) ON DELETE CASCADE;


--
-- Name: job_records job_records_project_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.job_records
    ADD CONSTRAINT job_records_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id);


--
-- Name: job_results job_results_job_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.job_results
    ADD CONSTRAINT job_results_job_id_fkey FOREIGN KEY (job_id) REFERENCES public.job_records(id) ON DELETE CASCADE;


--
-- Name: keys keys_project_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.keys
    ADD CONSTRAINT keys_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id);


--
-- Name: model_names model_names_project_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.model_names
    ADD CONSTRAINT model_names_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id);


--
-- Name: models models_project_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.models
    ADD CONSTRAINT models_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id);


--
-- Name: reports reports_model_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.reports
    ADD CONSTRAINT reports_model_id_fkey FOREIGN KEY (model_id) REFERENCES public.models(id) ON DELETE CASCADE;


--
-- Name: tickets tickets_project_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.tickets
    ADD CONSTRAINT tickets_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id);


--
-- Name: trees trees_project_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.trees
    ADD CONSTRAINT trees_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id);


--
-- PostgreSQL database dump complete
--


