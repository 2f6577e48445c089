// Package schema embeds the two migration tracks. Programs use them through
// package migrator; this file is here because go:embed cannot reach upwards.
package schema

import "embed"

// Tracks holds one folder of golang-migrate files for each track.
//
//go:embed idempotency/*.sql payments/*.sql
var Tracks embed.FS

// Roles holds the SQL that makes the least-privilege roles, and each track's grants.
//
//go:embed roles/*.sql
var Roles embed.FS

// Distribute is the SQL that shards both tracks on Citus.
//
//go:embed citus/distribute.sql
var Distribute string

// FailOneCommit is the SQL with which package idemtest fails a commit.
//
//go:embed idemtest.sql
var FailOneCommit string
