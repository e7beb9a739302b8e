-- SPDX-License-Identifier: GPL-2.0
-- The tables of pgbench at scale 1. Pages are a fifth full, so that the accounts
-- take 65 MiB and an emulated server still gets through them in seconds.
CREATE TABLE pgbench_branches (bid int PRIMARY KEY, bbalance int, filler char(88));
CREATE TABLE pgbench_tellers (tid int PRIMARY KEY, bid int, tbalance int, filler char(84));
CREATE TABLE pgbench_history (tid int, bid int, aid int, delta int, mtime timestamp, filler char(22));
CREATE TABLE pgbench_accounts (aid int, bid int, abalance int, filler char(84)) WITH (fillfactor = 20);
INSERT INTO pgbench_branches VALUES (1, 0);
INSERT INTO pgbench_tellers SELECT n, 1, 0 FROM generate_series(1, 10) n;
INSERT INTO pgbench_accounts SELECT n, 1, 0, '' FROM generate_series(1, 100000) n;
ALTER TABLE pgbench_accounts ADD PRIMARY KEY (aid);

VACUUM (FREEZE, ANALYZE) pgbench_accounts, pgbench_tellers, pgbench_branches;

-- For many-backends, which gives the table its size.
CREATE EXTENSION pg_prewarm;
CREATE TABLE wide (n int);
