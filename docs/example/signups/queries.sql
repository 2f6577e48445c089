-- name: CreateUser :one
INSERT INTO users (email) VALUES (@email) RETURNING id;

-- name: SetNickname :exec
UPDATE users SET nickname = nullif(@nickname::text, '') WHERE id = @id;

-- name: TakeSeat :execrows
UPDATE seats SET free = free - 1 WHERE team = @team AND free > 0;
