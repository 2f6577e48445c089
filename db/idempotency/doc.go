// Package idempotency gives a request that may arrive twice exactly one effect.
//
// The [Engine] opens a PostgreSQL transaction, claims the request's key in it,
// hands the transaction to your code, and stores your [Answer] before it
// commits. The key, the effect and the answer therefore exist together or not
// at all, and every retry is given the first answer.
//
//   - [Engine.Do] runs one handler in one transaction.
//   - [Engine.Once] is Do for a message or a job, which needs no answer.
//   - [Group] runs concurrent requests through a set-based handler in one transaction.
//   - [External] adds an effect that no transaction can reach, such as a card charge.
//
// Install the tables with package migrator, and run [Engine.Sweep] to delete
// expired keys. Packages idemhttp and idemecho connect the engine to net/http and Echo.
package idempotency
