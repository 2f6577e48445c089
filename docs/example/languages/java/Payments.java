// POST /api/payments, once for each Idempotency-Key, with JDBC and Sekali's SQL functions alone.

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.concurrent.Executors;

public class Payments {
    static final String ENDPOINT = "POST /api/payments";
    static final ObjectMapper JSON = new ObjectMapper();

    record Answer(int status, String body) {
        static Answer problem(int status, String detail) {
            return new Answer(status, JSON.createObjectNode().put("detail", detail).toString());
        }
    }

    /** Returns the answer, which must not be sent before the commit. */
    static Answer payPremium(Connection db, String user, String key, String policyNumber, long amount) throws SQLException {
        // A duplicate waits here until the first request has committed.
        String request = JSON.createArrayNode().add(policyNumber).add(amount).toString();
        ResultSet claim = query(db, "SELECT verdict, status, body FROM idempotency.claim(?, ?, ?, ?::jsonb)", user, ENDPOINT, key, request);
        switch (claim.getString("verdict")) {
            case "won":
                break;
            case "replay":
                return new Answer(claim.getInt("status"), claim.getString("body"));
            case "mismatch":
                return Answer.problem(422, "This Idempotency-Key was used for a different request. Use a new key.");
            case "cancelled":
                return Answer.problem(422, "This Idempotency-Key was cancelled. Use a new key.");
            default:
                return Answer.problem(409, "The first request is still running. Send it again.");
        }

        long id = query(db, "INSERT INTO premiums (policy_number, amount) VALUES (?, ?) RETURNING id", policyNumber, amount).getLong("id");
        String body = JSON.createObjectNode().put("id", id).put("policyNumber", policyNumber).put("amount", amount).toString();
        query(db, "SELECT idempotency.finish(?, ?, ?, 201, ?)", user, ENDPOINT, key, body);
        return new Answer(201, body);
    }

    /** Returns a result at its first row. It is closed with its connection. */
    static ResultSet query(Connection db, String sql, Object... arguments) throws SQLException {
        PreparedStatement statement = db.prepareStatement(sql);
        for (int i = 0; i < arguments.length; i++) {
            statement.setObject(i + 1, arguments[i]);
        }
        ResultSet rows = statement.executeQuery();
        rows.next();
        return rows;
    }

    static Answer serve(HttpExchange exchange) throws IOException {
        if (!ENDPOINT.equals(exchange.getRequestMethod() + " " + exchange.getRequestURI().getPath())) {
            return Answer.problem(404, "The only route is " + ENDPOINT + ".");
        }
        String key = exchange.getRequestHeaders().getFirst("Idempotency-Key");
        if (key == null || !key.strip().matches("[ -~]{1,255}")) {
            return Answer.problem(400, "Send an Idempotency-Key header: up to 255 ASCII characters, such as a UUID, that retries repeat.");
        }
        JsonNode input;
        try {
            input = JSON.readTree(exchange.getRequestBody().readNBytes(4096));
        } catch (JsonProcessingException e) {
            input = JSON.missingNode();
        }
        String policyNumber = input.path("policyNumber").asText();
        JsonNode amount = input.path("amount");
        if (!policyNumber.matches("P-\\d{1,12}") || !amount.canConvertToExactIntegral() || !amount.canConvertToLong() || amount.asLong() < 1) {
            return Answer.problem(400, "Send JSON with a policyNumber such as P-001, and an amount in whole rupiah.");
        }

        // A real service takes the connection from a pool, and the user from its authentication.
        try (Connection db = DriverManager.getConnection(System.getenv("JDBC_URL"))) {
            db.setAutoCommit(false);
            query(db, "SELECT set_config('lock_timeout', '5s', true)");
            Answer answer = payPremium(db, "demo", key.strip(), policyNumber, amount.asLong());
            db.commit();
            return answer;
        } catch (SQLException e) { // the commit may have happened, and a retry finds out
            System.err.println("pay a premium: SQLSTATE " + e.getSQLState());
            return Answer.problem(503, "The database is busy or cannot be reached. Send the request again, with the same Idempotency-Key.");
        }
    }

    public static void main(String[] arguments) throws IOException {
        int port = Integer.parseInt(System.getenv().getOrDefault("PORT", "8090"));
        HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", port), 0);
        server.setExecutor(Executors.newFixedThreadPool(8));
        server.createContext("/", exchange -> {
            try (exchange) {
                Answer answer = serve(exchange);
                byte[] body = answer.body().getBytes(StandardCharsets.UTF_8);
                exchange.getResponseHeaders().set("Content-Type", "application/json");
                exchange.sendResponseHeaders(answer.status(), body.length);
                exchange.getResponseBody().write(body);
            }
        });
        server.start();
    }
}
