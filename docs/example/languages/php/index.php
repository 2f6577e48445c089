<?php
// POST /api/payments, once for each Idempotency-Key, with PDO and Sekali's SQL functions alone.

declare(strict_types=1);

const ENDPOINT = 'POST /api/payments';

/** @return array{int, string} a status and a JSON body */
function problem(int $status, string $detail): array
{
    return [$status, json_encode(['detail' => $detail], JSON_THROW_ON_ERROR)];
}

/**
 * @param list<string|int> $arguments
 * @return array<string, string|int|null> the first row
 */
function query(PDO $db, string $sql, array $arguments): array
{
    $statement = $db->prepare($sql);
    $statement->execute($arguments);
    return $statement->fetch(PDO::FETCH_ASSOC);
}

/** @return array{int, string} the answer, which must not be sent before the commit */
function payPremium(PDO $db, string $user, string $key, string $policyNumber, int $amount): array
{
    // A duplicate waits here until the first request has committed.
    $request = json_encode([$policyNumber, $amount], JSON_THROW_ON_ERROR);
    $claim = query($db, 'SELECT verdict, status, body FROM idempotency.claim(?, ?, ?, ?)', [$user, ENDPOINT, $key, $request]);
    if ($claim['verdict'] !== 'won') {
        return match ($claim['verdict']) {
            'replay' => [$claim['status'], $claim['body']],
            'mismatch' => problem(422, 'This Idempotency-Key was used for a different request. Use a new key.'),
            'cancelled' => problem(422, 'This Idempotency-Key was cancelled. Use a new key.'),
            'in_flight' => problem(409, 'The first request is still running. Send it again.'),
        };
    }

    $premium = query($db, 'INSERT INTO premiums (policy_number, amount) VALUES (?, ?) RETURNING id', [$policyNumber, $amount]);
    $body = json_encode(['id' => $premium['id'], 'policyNumber' => $policyNumber, 'amount' => $amount], JSON_THROW_ON_ERROR);
    query($db, 'SELECT idempotency.finish(?, ?, ?, 201, ?)', [$user, ENDPOINT, $key, $body]);
    return [201, $body];
}

/** @return array{int, string} */
function serve(): array
{
    if ($_SERVER['REQUEST_METHOD'] . ' ' . parse_url($_SERVER['REQUEST_URI'], PHP_URL_PATH) !== ENDPOINT) {
        return problem(404, 'The only route is ' . ENDPOINT . '.');
    }
    $key = trim($_SERVER['HTTP_IDEMPOTENCY_KEY'] ?? '');
    if (!preg_match('/^[ -~]{1,255}$/D', $key)) {
        return problem(400, 'Send an Idempotency-Key header: up to 255 ASCII characters, such as a UUID, that retries repeat.');
    }
    $input = json_decode(file_get_contents('php://input'), true);
    [$policyNumber, $amount] = [$input['policyNumber'] ?? null, $input['amount'] ?? null];
    if (!is_string($policyNumber) || !preg_match('/^P-\d{1,12}$/D', $policyNumber) || !is_int($amount) || $amount < 1) {
        return problem(400, 'Send JSON with a policyNumber such as P-001, and an amount in whole rupiah.');
    }

    try {
        $db = new PDO('pgsql:'); // it reads PGHOST, PGDATABASE and the like
        $db->beginTransaction();
        $db->exec("SET LOCAL lock_timeout = '5s'");
        $answer = payPremium($db, 'demo', $key, $policyNumber, $amount); // a real service takes the user from its authentication
        $db->commit();
        return $answer;
    } catch (PDOException $e) { // the commit may have happened, and a retry finds out
        error_log('pay a premium: SQLSTATE ' . $e->getCode());
        return problem(503, 'The database is busy or cannot be reached. Send the request again, with the same Idempotency-Key.');
    }
}

[$status, $body] = serve();
http_response_code($status);
header('Content-Type: application/json');
echo $body;
