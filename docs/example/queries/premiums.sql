-- name: CreatePremium :one
INSERT INTO premiums (policy_number, amount) VALUES (@policy_number, @amount) RETURNING *;

-- name: ReduceDue :one
UPDATE policies SET due = due - @amount WHERE number = @number RETURNING due;
