-- name: ListCurrencies :many
-- Returns the digits that the stored amounts were written with.
SELECT * FROM payments.currencies ORDER BY code;
