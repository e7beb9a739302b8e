-- SPDX-License-Identifier: GPL-2.0
-- Input for SQLite: inserts, an index, a join, grouping and sorting of @rows rows.
CREATE TABLE item(id INTEGER PRIMARY KEY, owner INTEGER, name TEXT);
WITH RECURSIVE number(n) AS (
	SELECT 1 UNION ALL SELECT n + 1 FROM number WHERE n < @rows
)
INSERT INTO item
SELECT n, n * 48271 % @rows, printf('%x-%040d', n * 2654435761 % 65521, n) FROM number;
CREATE INDEX by_owner ON item(owner);
SELECT count(*), sum(length(b.name)) FROM item a JOIN item b ON b.owner = a.id;
SELECT substr(name, 1, 2) AS prefix, count(*) AS size FROM item
GROUP BY prefix ORDER BY size DESC, prefix LIMIT 3;
UPDATE item SET owner = owner + 1 WHERE id % 5 = 0;
SELECT sum(owner) FROM item WHERE name LIKE '%a%';
