openapi: 3.0.3
info:
  title: Sekali
  version: "1"
  description: |
    A payments API in which a request sent twice has exactly one effect.

    Send an `Idempotency-Key` with every `POST` and `PATCH`. If you get no answer, or a 202, 408, 409, 500
    or 503, send the same request with the same key again. Every retry gets the first final answer,
    byte for byte, until the time in `Idempotency-Expires`. After that the key is new again, so if a
    retry can come that late, send both a `reference` and `Repeatability-First-Sent`.

    An amount is an exact decimal in the currency's major unit: Rp125.000 is `125000`.

    ### Try it here

    1. Press **Authorize**, and paste an API key. `sekali dev` prints one, and `sekali tenant create NAME` makes one.
    2. Open `POST /v1/accounts`, and press **Execute**. That opens an account named Bank.
    3. Choose the example **Wallet**, for both the key and the body, and press **Execute** again.
    4. Open `POST /v1/transfers`, and press **Execute**. That moves Rp125.000 from the bank to the wallet.
    5. Press **Execute** again. The answer is the same, with the header `Idempotent-Replayed: true`, and no more money moved.

    The other examples work in order too. This page replaces `{{bank}}`, `{{payment}}` and the like with the ids in
    the answers that it has had, adds a suffix to the examples' keys and references, and shows the request as it was sent. The requests are real, so use a tenant that is
    for testing. The ids under "Example Value" only show what an answer looks like.
servers:
  - url: /
security:
  - apiKey: []
tags:
  - name: Accounts
  - name: Transfers
  - name: Transactions
  - name: Holds
  - name: Orders
  - name: Payments
  - name: Refunds
  - name: Payouts
  - name: Adjustments
  - name: Events
  - name: Webhooks
  - name: Keys
  - name: Service

paths:
  /v1/accounts:
    post:
      tags: [Accounts]
      operationId: createAccount
      summary: Open an account
      parameters:
        - name: Idempotency-Key
          in: header
          required: true
          description: A key stands for one request, so each account needs its own.
          schema: { type: string, minLength: 1 }
          examples: { Bank: { value: open-bank }, Wallet: { value: open-wallet } }
        - $ref: "#/components/parameters/FirstSent"
      requestBody:
        required: true
        content:
          application/json:
            examples:
              Bank: { value: { name: Bank, currency: IDR, allow_negative: true } }
              Wallet: { value: { name: Wallet, currency: IDR } }
            schema:
              type: object
              additionalProperties: false
              required: [name, currency]
              properties:
                name: { type: string, minLength: 1, maxLength: 255 }
                currency: { $ref: "#/components/schemas/CurrencyInput" }
                allow_negative: { type: boolean, default: false, description: Whether the balance may go below zero. }
                reference: { $ref: "#/components/schemas/Reference" }
                metadata: { $ref: "#/components/schemas/Metadata" }
      responses:
        "201":
          description: The account.
          headers: &created
            Location: { $ref: "#/components/headers/Location" }
            Idempotency-Expires: { $ref: "#/components/headers/Expires" }
            Idempotent-Replayed: { $ref: "#/components/headers/Replayed" }
            Original-Request-Id: { $ref: "#/components/headers/OriginalRequestId" }
            X-Request-Id: { $ref: "#/components/headers/RequestId" }
          content: { application/json: { schema: { $ref: "#/components/schemas/Account" } } }
        default: { $ref: "#/components/responses/Problem" }
    get:
      tags: [Accounts]
      operationId: listAccounts
      summary: List accounts, newest first
      parameters:
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/CreatedFrom"
        - $ref: "#/components/parameters/CreatedBefore"
        - $ref: "#/components/parameters/Reference"
        - name: kind
          in: query
          description: "`system` lists Sekali's own accounts, such as `clearing`. Your accounts and these sum to zero in each currency."
          schema: { type: string, enum: [standard, system], default: standard }
      responses:
        "200":
          description: A page.
          content:
            application/json: { schema: { $ref: "#/components/schemas/AccountPage" } }
            text/csv: { schema: { $ref: "#/components/schemas/Export" } }
        default: { $ref: "#/components/responses/Problem" }
  /v1/accounts/{id}:
    parameters: [$ref: "#/components/parameters/Id"]
    get:
      tags: [Accounts]
      operationId: getAccount
      summary: Read an account and its balance
      responses: &account
        "200":
          description: The account.
          content: { application/json: { schema: { $ref: "#/components/schemas/Account" } } }
        default: { $ref: "#/components/responses/Problem" }
    patch:
      tags: [Accounts]
      operationId: updateAccount
      summary: Change or freeze an account
      description: What is left out stays as it is. A system account cannot be changed. Refusals are `NOT_FOUND`, and `INSUFFICIENT_FUNDS` for turning `allow_negative` off while `available` is below zero.
      parameters: &key [$ref: "#/components/parameters/Key", $ref: "#/components/parameters/FirstSent"]
      requestBody:
        required: true
        content:
          application/json:
            example: { metadata: { tier: gold } }
            schema:
              type: object
              additionalProperties: false
              properties:
                name: { type: string, maxLength: 255 }
                metadata: { allOf: [$ref: "#/components/schemas/Metadata"], description: It replaces all of the account's pairs. }
                allow_negative: { type: boolean }
                frozen: { type: boolean, description: A request that would take money from a frozen account gets `ACCOUNT_FROZEN`. }
      responses: *account
  /v1/accounts/{id}/balance:
    parameters: [$ref: "#/components/parameters/Id"]
    get:
      tags: [Accounts]
      operationId: getBalance
      summary: Read an account's balance at a time
      description: |
        The balance after every entry made up to and including `as_of`. Once that time has passed on the database's clock, the answer
        never changes. To ensure that, the request waits for any transaction that has dated its entries and has not yet committed,
        and answers 503 if that takes too long. A time in the future gives the balance so far.
      parameters:
        - &asOf { name: as_of, in: query, required: true, description: RFC 3339 with an offset., schema: { type: string, format: date-time }, example: "2030-01-31T23:59:59+07:00" }
      responses:
        "200":
          description: The balance.
          content: { application/json: { schema: { $ref: "#/components/schemas/Balance" } } }
        default: { $ref: "#/components/responses/Problem" }
  /v1/accounts/{id}/entries:
    parameters: [$ref: "#/components/parameters/Id"]
    get:
      tags: [Accounts]
      operationId: listEntries
      summary: Read an account's statement, newest first
      description: |
        No entry is dated earlier than the one posted before it. With `type=transfer`, Sekali reads through the account's other
        entries too, so give a range of times if it has millions of them.
      parameters:
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/CreatedFrom"
        - $ref: "#/components/parameters/CreatedBefore"
        - $ref: "#/components/parameters/PaymentId"
        - $ref: "#/components/parameters/TransactionId"
        - { name: type, in: query, description: "Only the entries with this `source_type`.", schema: { type: string, enum: [transfer, payment, refund, payout, adjustment] } }
      responses: &entries
        "200":
          description: A page.
          content:
            application/json: { schema: { $ref: "#/components/schemas/EntryPage" } }
            text/csv: { schema: { $ref: "#/components/schemas/Export" } }
        default: { $ref: "#/components/responses/Problem" }
  /v1/balances:
    get:
      tags: [Accounts]
      operationId: listBalances
      summary: List every account's balance at a time
      description: Each is as `GET /v1/accounts/{id}/balance` gives it, and the system accounts come first. Once `as_of` has passed, the balances in each currency sum to zero.
      parameters:
        - *asOf
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Cursor"
      responses:
        "200":
          description: A page.
          content:
            application/json: { schema: { $ref: "#/components/schemas/BalancePage" } }
            text/csv: { schema: { $ref: "#/components/schemas/Export" } }
        default: { $ref: "#/components/responses/Problem" }
  /v1/entries:
    get:
      tags: [Accounts]
      operationId: listAllEntries
      summary: List all accounts' entries, account by account
      description: It looks at each account in turn, so a page takes longer if few of them have entries in the range of times.
      parameters:
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/CreatedFrom"
        - $ref: "#/components/parameters/CreatedBefore"
      responses: *entries

  /v1/transfers:
    post:
      tags: [Transfers]
      operationId: createTransfer
      summary: Move money between two accounts
      description: Refusals are `NOT_FOUND`, `DUPLICATE_REFERENCE`, `CURRENCY_MISMATCH`, `ACCOUNT_FROZEN`, `INSUFFICIENT_FUNDS` and `BALANCE_OVERFLOW`, in that order.
      parameters: *key
      requestBody:
        required: true
        content:
          application/json:
            example: { from_account_id: "{{bank}}", to_account_id: "{{wallet}}", amount: 125000, currency: IDR }
            schema: { $ref: "#/components/schemas/TransferInput" }
      responses:
        "201":
          description: The transfer.
          headers: *created
          content: { application/json: { schema: { $ref: "#/components/schemas/Transfer" } } }
        default: { $ref: "#/components/responses/Problem" }
    get:
      tags: [Transfers]
      operationId: listTransfers
      summary: List transfers, newest first
      description: |
        With `account_id`, they are in the order of that account's statement. Sekali reads through the account's other entries to find
        them, because an index for this would slow every transfer. So give a range of times if it has millions of other entries.
      parameters:
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/CreatedFrom"
        - $ref: "#/components/parameters/CreatedBefore"
        - $ref: "#/components/parameters/Reference"
        - $ref: "#/components/parameters/AccountId"
        - $ref: "#/components/parameters/TransactionId"
      responses:
        "200":
          description: A page.
          content:
            application/json: { schema: { $ref: "#/components/schemas/TransferPage" } }
            text/csv: { schema: { $ref: "#/components/schemas/Export" } }
        default: { $ref: "#/components/responses/Problem" }
  /v1/transfers/{id}:
    parameters: [$ref: "#/components/parameters/Id"]
    get:
      tags: [Transfers]
      operationId: getTransfer
      summary: Read a transfer
      responses:
        "200":
          description: The transfer.
          content: { application/json: { schema: { $ref: "#/components/schemas/Transfer" } } }
        default: { $ref: "#/components/responses/Problem" }

  /v1/transactions:
    post:
      tags: [Transactions]
      operationId: createTransaction
      summary: Make several transfers, all or none
      description: |
        The transfers apply in order, so a later one can spend what an earlier one brought. They may be in
        different currencies. The refusals are a transfer's, and `index` says which transfer was refused.
        Each becomes an ordinary transfer with a `transaction_id`. The answer contains them all and must fit in 1 MiB, so a large
        transaction with much metadata can get a 400.
      parameters: *key
      requestBody:
        required: true
        content:
          application/json:
            example:
              transfers:
                - { from_account_id: "{{bank}}", to_account_id: "{{wallet}}", amount: 125000, currency: IDR }
                - { from_account_id: "{{wallet}}", to_account_id: "{{bank}}", amount: 2500, currency: IDR }
              reference: sale-17
            schema:
              type: object
              additionalProperties: false
              required: [transfers]
              properties:
                transfers: { type: array, minItems: 1, maxItems: 1000, items: { $ref: "#/components/schemas/TransferInput" } }
                reference: { $ref: "#/components/schemas/Reference" }
                metadata: { $ref: "#/components/schemas/Metadata" }
      responses:
        "201":
          description: The transaction.
          headers: *created
          content: { application/json: { schema: { $ref: "#/components/schemas/Transaction" } } }
        default: { $ref: "#/components/responses/Problem" }
    get:
      tags: [Transactions]
      operationId: listTransactions
      summary: List transactions, newest first
      description: The list has reversals and captures too. To find a reversal by its reference, list the reversals.
      parameters: &list
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/CreatedFrom"
        - $ref: "#/components/parameters/CreatedBefore"
        - $ref: "#/components/parameters/Reference"
      responses:
        "200":
          description: A page.
          content:
            application/json: { schema: { $ref: "#/components/schemas/TransactionPage" } }
            text/csv: { schema: { $ref: "#/components/schemas/Export" } }
        default: { $ref: "#/components/responses/Problem" }
  /v1/transactions/{id}:
    parameters: [$ref: "#/components/parameters/Id"]
    get:
      tags: [Transactions]
      operationId: getTransaction
      summary: Read a transaction
      responses:
        "200":
          description: The transaction.
          content: { application/json: { schema: { $ref: "#/components/schemas/Transaction" } } }
        default: { $ref: "#/components/responses/Problem" }

  /v1/reversals:
    post:
      tags: [Transactions]
      operationId: createReversal
      summary: Move a transfer or a transaction back, once
      description: Refusals are `NOT_FOUND`, `DUPLICATE_REFERENCE`, `ALREADY_REVERSED`, `ACCOUNT_FROZEN`, `INSUFFICIENT_FUNDS` and `BALANCE_OVERFLOW`.
      parameters: *key
      requestBody:
        required: true
        content:
          application/json:
            example: { transaction_id: "{{transaction}}" }
            schema:
              type: object
              description: Give `transfer_id` or `transaction_id`, but not both.
              additionalProperties: false
              properties:
                transfer_id: { type: string }
                transaction_id: { type: string }
                reference: { $ref: "#/components/schemas/Reference" }
                metadata: { $ref: "#/components/schemas/Metadata" }
      responses:
        "201":
          description: The new transaction, with the transfers in reverse order.
          headers: *created
          content: { application/json: { schema: { $ref: "#/components/schemas/Transaction" } } }
        default: { $ref: "#/components/responses/Problem" }
    get:
      tags: [Transactions]
      operationId: listReversals
      summary: List the transactions that are reversals, newest first
      parameters: *list
      responses:
        "200":
          description: A page.
          content:
            application/json: { schema: { $ref: "#/components/schemas/TransactionPage" } }
            text/csv: { schema: { $ref: "#/components/schemas/Export" } }
        default: { $ref: "#/components/responses/Problem" }
  /v1/reversals/{id}:
    parameters: [$ref: "#/components/parameters/Id"]
    get:
      tags: [Transactions]
      operationId: getReversal
      summary: Read a reversal
      responses:
        "200":
          description: The reversal.
          content: { application/json: { schema: { $ref: "#/components/schemas/Transaction" } } }
        default: { $ref: "#/components/responses/Problem" }

  /v1/holds:
    post:
      tags: [Holds]
      operationId: createHold
      summary: Reserve money in one account for another
      description: It lowers the source's `available`, and moves nothing. The refusals are a transfer's.
      parameters: *key
      requestBody:
        required: true
        content:
          application/json:
            example: { from_account_id: "{{bank}}", to_account_id: "{{wallet}}", amount: 125000, currency: IDR }
            schema:
              type: object
              additionalProperties: false
              required: [from_account_id, to_account_id, amount, currency]
              properties:
                from_account_id: { type: string }
                to_account_id: { type: string }
                amount: { $ref: "#/components/schemas/AmountInput" }
                currency: { $ref: "#/components/schemas/CurrencyInput" }
                expires_at: { type: string, format: date-time, description: "From then on it cannot be captured, and its money is available again within 5 seconds. By default it never expires." }
                reference: { $ref: "#/components/schemas/Reference" }
                metadata: { $ref: "#/components/schemas/Metadata" }
      responses:
        "201":
          description: The hold.
          headers: *created
          content: { application/json: { schema: { $ref: "#/components/schemas/Hold" } } }
        default: { $ref: "#/components/responses/Problem" }
    get:
      tags: [Holds]
      operationId: listHolds
      summary: List holds, newest first
      parameters:
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/CreatedFrom"
        - $ref: "#/components/parameters/CreatedBefore"
        - $ref: "#/components/parameters/Reference"
        - $ref: "#/components/parameters/AccountId"
        - $ref: "#/components/parameters/TransactionId"
        - { name: status, in: query, description: "Only those with this status.", schema: { type: string, enum: [held, captured, voided, expired] } }
      responses:
        "200":
          description: A page.
          content:
            application/json: { schema: { $ref: "#/components/schemas/HoldPage" } }
            text/csv: { schema: { $ref: "#/components/schemas/Export" } }
        default: { $ref: "#/components/responses/Problem" }
  /v1/holds/{id}:
    parameters: [$ref: "#/components/parameters/Id"]
    get:
      tags: [Holds]
      operationId: getHold
      summary: Read a hold
      responses: &hold
        "200":
          description: The hold.
          content: { application/json: { schema: { $ref: "#/components/schemas/Hold" } } }
        default: { $ref: "#/components/responses/Problem" }
  /v1/holds/{id}/capture:
    parameters: [$ref: "#/components/parameters/Id"]
    post:
      tags: [Holds]
      operationId: captureHold
      summary: Move some or all of a hold, and release the rest
      description: Refusals are `NOT_FOUND`, `HOLD_NOT_OPEN`, `CAPTURE_EXCEEDS_HOLD` and `ACCOUNT_FROZEN`, and for a split `CURRENCY_MISMATCH` and `BALANCE_OVERFLOW`.
      parameters: *key
      requestBody:
        content:
          application/json:
            example: { amount: 100000 }
            schema:
              type: object
              additionalProperties: false
              properties:
                amount: { allOf: [$ref: "#/components/schemas/AmountInput"], description: "Leave it out to capture all of the hold. `null` gets a 400, so that a missing value in your code never captures everything." }
                splits: { $ref: "#/components/schemas/SplitsInput" }
      responses: *hold
  /v1/holds/{id}/void:
    parameters: [$ref: "#/components/parameters/Id"]
    post:
      tags: [Holds]
      operationId: voidHold
      summary: Release a hold
      description: The body is empty, or `{}`. Refusals are `NOT_FOUND` and `HOLD_NOT_OPEN`, which is the answer for a hold that you have just captured.
      parameters: *key
      responses: *hold

  /v1/orders:
    post:
      tags: [Orders]
      operationId: createOrder
      summary: Create an order
      parameters: *key
      requestBody:
        required: true
        content:
          application/json:
            example: { currency: IDR, items: [{ sku: KOPI-250, quantity: 2, unit_price: 62500 }], reference: cart-17 }
            schema:
              type: object
              additionalProperties: false
              required: [currency, items]
              properties:
                currency: { $ref: "#/components/schemas/CurrencyInput" }
                items: { $ref: "#/components/schemas/ItemsInput" }
                reference: { $ref: "#/components/schemas/Reference" }
                metadata: { $ref: "#/components/schemas/Metadata" }
      responses:
        "201":
          description: The order.
          headers: *created
          content: { application/json: { schema: { $ref: "#/components/schemas/Order" } } }
        default: { $ref: "#/components/responses/Problem" }
    get:
      tags: [Orders]
      operationId: listOrders
      summary: List orders, newest first
      parameters:
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/CreatedFrom"
        - $ref: "#/components/parameters/CreatedBefore"
        - $ref: "#/components/parameters/Reference"
        - { name: status, in: query, description: "Only those with this status.", schema: { type: string, enum: [open, paying, paid, cancelled] } }
      responses:
        "200":
          description: A page.
          content:
            application/json: { schema: { $ref: "#/components/schemas/OrderPage" } }
            text/csv: { schema: { $ref: "#/components/schemas/Export" } }
        default: { $ref: "#/components/responses/Problem" }
  /v1/orders/{id}:
    parameters: [$ref: "#/components/parameters/Id"]
    get:
      tags: [Orders]
      operationId: getOrder
      summary: Read an order
      responses: &order
        "200":
          description: The order.
          content: { application/json: { schema: { $ref: "#/components/schemas/Order" } } }
        default: { $ref: "#/components/responses/Problem" }
    patch:
      tags: [Orders]
      operationId: addOrderItems
      summary: Add items to an open order
      description: Refusals are `NOT_FOUND`, `DUPLICATE_REFERENCE`, `ORDER_NOT_OPEN`, and `BALANCE_OVERFLOW` for a total past the largest amount.
      parameters: *key
      requestBody:
        required: true
        content:
          application/json:
            example: { add_items: [{ sku: TEH-100, quantity: 1, unit_price: 15000 }] }
            schema:
              type: object
              additionalProperties: false
              required: [add_items]
              properties:
                add_items: { $ref: "#/components/schemas/ItemsInput" }
                reference: { allOf: [$ref: "#/components/schemas/Reference"], description: Your own name for this addition. An order takes each name once. }
      responses: *order
    delete:
      tags: [Orders]
      operationId: cancelOrder
      summary: Cancel an open order
      description: It needs no key, since repeating it gives the same 200. An order that is paying or paid is `ORDER_NOT_OPEN`.
      responses: *order

  /v1/payments:
    post:
      tags: [Payments]
      operationId: createPayment
      summary: Charge a payer, and credit an account
      description: |
        Refusals are `NOT_FOUND`, `DUPLICATE_REFERENCE`, `ORDER_NOT_OPEN`, `CURRENCY_MISMATCH`,
        `AMOUNT_MISMATCH` and `BALANCE_OVERFLOW`. A 402 is `PAYMENT_DECLINED` or `PROVIDER_UNAVAILABLE`,
        and means that no money moved. `pm_ok` is a payment method of the sandbox, which `sekali dev` runs.
      parameters: *key
      requestBody:
        required: true
        content:
          application/json:
            example: { account_id: "{{wallet}}", amount: 125000, currency: IDR, payment_method: pm_ok }
            schema:
              type: object
              additionalProperties: false
              required: [account_id, amount, currency, payment_method]
              properties:
                account_id: { type: string }
                amount: { $ref: "#/components/schemas/AmountInput" }
                currency: { $ref: "#/components/schemas/CurrencyInput" }
                payment_method: { type: string, maxLength: 255, description: The provider's token or method. It is never shown again. }
                customer: { type: string, maxLength: 255, description: The provider's id of the customer whose saved card `payment_method` is. }
                off_session: { type: boolean, default: false, description: The payer is not present. A card that needs their confirmation is declined. }
                expires_at: { type: string, format: date-time, description: "When it is cancelled if it is still pending: in the future, and within 180 days. The default is `SEKALI_PENDING_TIMEOUT` from now. If the provider will end it sooner, the payment shows the provider's time." }
                splits: { $ref: "#/components/schemas/SplitsInput" }
                liable_account_id: { type: string, description: "In a refund or an adjustment it gives what `account_id` no longer has, and owes any shortfall." }
                order_id: { type: string, description: An open order whose total is the amount. }
                reference: { $ref: "#/components/schemas/Reference" }
                metadata: { $ref: "#/components/schemas/Metadata" }
      responses:
        "201":
          description: It succeeded, or is pending on the payer. A replay shows it as it was then; read it for its status now.
          headers: *created
          content: { application/json: { schema: { $ref: "#/components/schemas/Payment" } } }
        "202":
          description: The outcome is not known yet. Send the same request again, and never a new key.
          headers: &accepted
            Location: { $ref: "#/components/headers/Location" }
            Retry-After: { required: true, schema: { type: integer } }
          content: { application/json: { schema: { $ref: "#/components/schemas/Payment" } } }
        default: { $ref: "#/components/responses/Problem" }
    get:
      tags: [Payments]
      operationId: listPayments
      summary: List payments, newest first
      parameters:
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/CreatedFrom"
        - $ref: "#/components/parameters/CreatedBefore"
        - $ref: "#/components/parameters/SucceededFrom"
        - $ref: "#/components/parameters/SucceededBefore"
        - $ref: "#/components/parameters/Reference"
        - $ref: "#/components/parameters/AccountId"
        - $ref: "#/components/parameters/OrderId"
        - $ref: "#/components/parameters/Status"
      responses:
        "200":
          description: A page.
          content:
            application/json: { schema: { $ref: "#/components/schemas/PaymentPage" } }
            text/csv: { schema: { $ref: "#/components/schemas/Export" } }
        default: { $ref: "#/components/responses/Problem" }
  /v1/payments/{id}:
    parameters: [$ref: "#/components/parameters/Id"]
    get:
      tags: [Payments]
      operationId: getPayment
      summary: Read a payment
      responses:
        "200":
          description: The payment.
          content: { application/json: { schema: { $ref: "#/components/schemas/Payment" } } }
        default: { $ref: "#/components/responses/Problem" }
  /v1/payments/{id}/cancel:
    parameters: [$ref: "#/components/parameters/Id"]
    post:
      tags: [Payments]
      operationId: cancelPayment
      summary: Cancel a pending payment
      description: |
        The body is empty, or `{}`. Refusals are `NOT_FOUND` and `PAYMENT_NOT_CANCELLABLE`, which is the answer for a payment
        that has succeeded, or has failed for another reason. Read the payment then: its payer may have just paid.
        A payment that is still `processing` gets a 202. If it has certainly not reached the provider yet, Sekali never sends it.
        Otherwise Sekali cancels it once it is `pending`.
        To have one to cancel, pay with the sandbox's `pm_abandoned` under a new key.
      parameters: *key
      responses:
        "200":
          description: It has failed, for the reason `cancelled`, and can no longer be paid. Cancelling it again also gets a 200.
          content: { application/json: { schema: { $ref: "#/components/schemas/Payment" } } }
        "202":
          description: It may still be paid. Sekali keeps trying. Send the same request again, or wait for an event.
          headers: *accepted
          content: { application/json: { schema: { $ref: "#/components/schemas/Payment" } } }
        default: { $ref: "#/components/responses/Problem" }

  /v1/refunds:
    post:
      tags: [Refunds]
      operationId: createRefund
      summary: Return some or all of a payment
      description: |
        Refusals are `NOT_FOUND`, `DUPLICATE_REFERENCE`, `PAYMENT_NOT_REFUNDABLE`, `REFUND_EXCEEDS_PAYMENT`, `TOO_MANY_REFUNDS`,
        `ACCOUNT_FROZEN`, `INSUFFICIENT_FUNDS` and `BALANCE_OVERFLOW`. A 402 is `REFUND_DECLINED` or `PROVIDER_UNAVAILABLE`.
        The amount is reserved, on the payment and in the accounts, before the provider hears of it. After 1,000 refunds that
        have not failed, a payment takes only a refund of all that is left, and any other gets `TOO_MANY_REFUNDS`.
      parameters: *key
      requestBody:
        required: true
        content:
          application/json:
            example: { payment_id: "{{payment}}", amount: 25000 }
            schema:
              type: object
              additionalProperties: false
              required: [payment_id]
              properties:
                payment_id: { type: string }
                amount: { allOf: [$ref: "#/components/schemas/AmountInput"], description: Leave it out to refund all that is left. }
                splits:
                  allOf: [$ref: "#/components/schemas/SplitsInput"]
                  description: >-
                    Which of the payment's accounts give back how much. Its own account gives the rest, which with `[]` is everything.
                    Leave it out, and each gives back in proportion to what it still has of the payment.
                    With a list, the refund needs an `amount` too, unless the splits add up to all that is left.
                reference: { $ref: "#/components/schemas/Reference" }
                metadata: { $ref: "#/components/schemas/Metadata" }
      responses:
        "201":
          description: It succeeded, or is pending at the provider.
          headers: *created
          content: { application/json: { schema: { $ref: "#/components/schemas/Refund" } } }
        "202":
          description: The outcome is not known yet, and the amount stays reserved. Send the same request again.
          headers: *accepted
          content: { application/json: { schema: { $ref: "#/components/schemas/Refund" } } }
        default: { $ref: "#/components/responses/Problem" }
    get:
      tags: [Refunds]
      operationId: listRefunds
      summary: List refunds, newest first
      parameters:
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/CreatedFrom"
        - $ref: "#/components/parameters/CreatedBefore"
        - $ref: "#/components/parameters/SucceededFrom"
        - $ref: "#/components/parameters/SucceededBefore"
        - $ref: "#/components/parameters/Reference"
        - $ref: "#/components/parameters/PaymentId"
        - $ref: "#/components/parameters/Status"
      responses:
        "200":
          description: A page.
          content:
            application/json: { schema: { $ref: "#/components/schemas/RefundPage" } }
            text/csv: { schema: { $ref: "#/components/schemas/Export" } }
        default: { $ref: "#/components/responses/Problem" }
  /v1/refunds/{id}:
    parameters: [$ref: "#/components/parameters/Id"]
    get:
      tags: [Refunds]
      operationId: getRefund
      summary: Read a refund
      responses:
        "200":
          description: The refund.
          content: { application/json: { schema: { $ref: "#/components/schemas/Refund" } } }
        default: { $ref: "#/components/responses/Problem" }

  /v1/payouts:
    post:
      tags: [Payouts]
      operationId: createPayout
      summary: Send money to a bank account or a wallet
      description: |
        It can take only the account's `available` less its `owed`. The amount is reserved before the provider hears of it.
        A destination that the provider cannot take is a 400.
        Refusals are `NOT_FOUND`, `DUPLICATE_REFERENCE`, `CURRENCY_MISMATCH`, `ACCOUNT_FROZEN`, `INSUFFICIENT_FUNDS` and `BALANCE_OVERFLOW`.
        A 402 is `PAYOUT_DECLINED` or `PROVIDER_UNAVAILABLE`. If the bank returns the money later, the payout stays
        `succeeded`, and an adjustment of the kind `payout_returned` credits the account.
      parameters: *key
      requestBody:
        required: true
        content:
          application/json:
            example: { account_id: "{{wallet}}", amount: 10000, currency: IDR, destination: { channel: ID_BCA, account_number: "1234567890", holder_name: Example Seller } }
            schema:
              type: object
              additionalProperties: false
              required: [account_id, amount, currency, destination]
              properties:
                account_id: { type: string, description: The account to debit. }
                amount: { $ref: "#/components/schemas/AmountInput" }
                currency: { $ref: "#/components/schemas/Currency" }
                destination:
                  type: object
                  additionalProperties: false
                  required: [channel, account_number, holder_name]
                  properties:
                    channel: { type: string, maxLength: 255, description: "The provider's code for the bank or the wallet, such as `ID_BCA`." }
                    account_number: { type: string, maxLength: 255, description: "It is kept only until the payout is final. The sandbox takes an ordinary number, or one of its payment methods, such as `pm_declined`." }
                    holder_name: { type: string, maxLength: 255 }
                reference: { $ref: "#/components/schemas/Reference" }
                metadata: { $ref: "#/components/schemas/Metadata" }
      responses:
        "201":
          description: It succeeded, or is pending until the bank answers.
          headers: *created
          content: { application/json: { schema: { $ref: "#/components/schemas/Payout" } } }
        "202":
          description: The outcome is not known yet, and the amount stays reserved. Send the same request again.
          headers: *accepted
          content: { application/json: { schema: { $ref: "#/components/schemas/Payout" } } }
        default: { $ref: "#/components/responses/Problem" }
    get:
      tags: [Payouts]
      operationId: listPayouts
      summary: List payouts, newest first
      parameters:
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/CreatedFrom"
        - $ref: "#/components/parameters/CreatedBefore"
        - $ref: "#/components/parameters/SucceededFrom"
        - $ref: "#/components/parameters/SucceededBefore"
        - $ref: "#/components/parameters/Reference"
        - $ref: "#/components/parameters/AccountId"
        - $ref: "#/components/parameters/Status"
      responses:
        "200":
          description: A page.
          content:
            application/json: { schema: { $ref: "#/components/schemas/PayoutPage" } }
            text/csv: { schema: { $ref: "#/components/schemas/Export" } }
        default: { $ref: "#/components/responses/Problem" }
  /v1/payouts/{id}:
    parameters: [$ref: "#/components/parameters/Id"]
    get:
      tags: [Payouts]
      operationId: getPayout
      summary: Read a payout
      responses:
        "200":
          description: The payout.
          content: { application/json: { schema: { $ref: "#/components/schemas/Payout" } } }
        default: { $ref: "#/components/responses/Problem" }

  /v1/adjustments:
    get:
      tags: [Adjustments]
      operationId: listAdjustments
      summary: List disputes and other money that the provider moved by itself, newest first
      description: An inquiry that takes no money is not recorded. If the provider reports an adjustment before the payment's success, Sekali posts the success first.
      parameters:
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/CreatedFrom"
        - $ref: "#/components/parameters/CreatedBefore"
        - $ref: "#/components/parameters/Reference"
        - $ref: "#/components/parameters/PaymentId"
        - $ref: "#/components/parameters/AccountId"
        - { name: payout_id, in: query, schema: { type: string } }
        - { name: kind, in: query, schema: { $ref: "#/components/schemas/AdjustmentKind" } }
      responses:
        "200":
          description: A page.
          content:
            application/json: { schema: { $ref: "#/components/schemas/AdjustmentPage" } }
            text/csv: { schema: { $ref: "#/components/schemas/Export" } }
        default: { $ref: "#/components/responses/Problem" }
  /v1/adjustments/{id}:
    parameters: [$ref: "#/components/parameters/Id"]
    get:
      tags: [Adjustments]
      operationId: getAdjustment
      summary: Read an adjustment
      description: Only the provider makes one. Under `sekali dev`, post `{}` to the sandbox's `/charges/{provider_id}/dispute`, and then list the adjustments.
      responses:
        "200":
          description: The adjustment.
          content: { application/json: { schema: { $ref: "#/components/schemas/Adjustment" } } }
        default: { $ref: "#/components/responses/Problem" }

  /v1/feed:
    get:
      tags: [Events]
      operationId: getFeed
      summary: Follow every event exactly once, oldest first
      description: |
        A resource's events are in the order in which they happened. A 410 is `CURSOR_EXPIRED` if events after
        the cursor have passed their retention, or `CURSOR_UNKNOWN` if the database was restored to an earlier time.
      parameters:
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Cursor"
        - { name: wait, in: query, description: Seconds for which to hold an empty page open., schema: { type: integer, minimum: 0, maximum: 30, default: 0 } }
      responses:
        "200":
          description: A page. It is empty once you have caught up.
          content:
            application/json:
              schema:
                type: object
                required: [data, next_cursor]
                properties:
                  data: { type: array, items: { $ref: "#/components/schemas/Event" } }
                  next_cursor: { type: string, description: Where to go on. It is never null., example: 1-evt_06hcqe89e9s25a6nq7ys2rkq0w }
        default: { $ref: "#/components/responses/Problem" }
  /v1/events:
    get:
      tags: [Events]
      operationId: listEvents
      summary: List what happened to your resources, newest first
      description: An event can commit after one with a later id, so a poller would skip some. Follow `GET /v1/feed` instead. The first release stored no events for accounts and transfers.
      parameters:
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/CreatedFrom"
        - $ref: "#/components/parameters/CreatedBefore"
        - $ref: "#/components/parameters/Reference"
        - { name: type, in: query, description: "Only those of this type, such as `payment.succeeded`.", schema: { type: string } }
      responses:
        "200":
          description: A page.
          content:
            application/json: { schema: { $ref: "#/components/schemas/EventPage" } }
            text/csv: { schema: { $ref: "#/components/schemas/Export" } }
        default: { $ref: "#/components/responses/Problem" }
  /v1/events/{id}:
    parameters: [$ref: "#/components/parameters/Id"]
    get:
      tags: [Events]
      operationId: getEvent
      summary: Read an event
      responses:
        "200":
          description: The event.
          content: { application/json: { schema: { $ref: "#/components/schemas/Event" } } }
        default: { $ref: "#/components/responses/Problem" }

  /v1/webhook-endpoints:
    post:
      tags: [Webhooks]
      operationId: createWebhookEndpoint
      summary: Have events posted to a URL
      description: Deliveries are signed as Standard Webhooks specifies. Refusals are `DUPLICATE_REFERENCE`, and `TOO_MANY_ENDPOINTS` past 16.
      parameters: *key
      requestBody:
        required: true
        content:
          application/json:
            example: { url: "https://shop.example/hooks/sekali", event_types: [payment.needs_review] }
            schema:
              type: object
              additionalProperties: false
              required: [url]
              properties:
                url: &url { type: string, maxLength: 2048, description: "An http or https URL. Its address must be public, which is checked at each connection." }
                event_types: { $ref: "#/components/schemas/EventTypes" }
                reference: { $ref: "#/components/schemas/Reference" }
                metadata: { $ref: "#/components/schemas/Metadata" }
      responses:
        "201":
          description: The endpoint, with its `secret`.
          headers: *created
          content: { application/json: { schema: { $ref: "#/components/schemas/WebhookEndpoint" } } }
        default: { $ref: "#/components/responses/Problem" }
    get:
      tags: [Webhooks]
      operationId: listWebhookEndpoints
      summary: List webhook endpoints, newest first
      parameters:
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Reference"
        - $ref: "#/components/parameters/CreatedFrom"
        - $ref: "#/components/parameters/CreatedBefore"
        - { name: status, in: query, description: Only those with this status., schema: { type: string, enum: [enabled, disabled] } }
      responses:
        "200":
          description: A page.
          content:
            application/json: { schema: { $ref: "#/components/schemas/WebhookEndpointPage" } }
            text/csv: { schema: { $ref: "#/components/schemas/Export" } }
        default: { $ref: "#/components/responses/Problem" }
  /v1/webhook-endpoints/{id}:
    parameters: [$ref: "#/components/parameters/Id"]
    get:
      tags: [Webhooks]
      operationId: getWebhookEndpoint
      summary: Read a webhook endpoint
      responses: &endpoint
        "200":
          description: The endpoint.
          content: { application/json: { schema: { $ref: "#/components/schemas/WebhookEndpoint" } } }
        default: { $ref: "#/components/responses/Problem" }
    patch:
      tags: [Webhooks]
      operationId: updateWebhookEndpoint
      summary: Change, disable or enable a webhook endpoint
      description: |
        The events that are waiting go to the new `url`. A webhook that was set under the first release has become an endpoint
        for `order.*`, `payment.*` and `refund.*`, so change its `event_types` to get the others.
      parameters: *key
      requestBody:
        required: true
        content:
          application/json:
            example: { disabled: true }
            schema:
              type: object
              additionalProperties: false
              properties:
                url: *url
                event_types: { $ref: "#/components/schemas/EventTypes" }
                disabled: { type: boolean, description: A disabled endpoint's events wait until their retention ends. Enabling it sends them. }
                metadata: { $ref: "#/components/schemas/Metadata" }
      responses: *endpoint
    delete:
      tags: [Webhooks]
      operationId: deleteWebhookEndpoint
      summary: Delete a webhook endpoint
      description: The events that were waiting for it are not sent. It needs no key, and repeating it gives a 404.
      responses:
        "200":
          description: It has been deleted.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [id, deleted]
                properties:
                  id: { type: string, example: we_06hcqe8b2dw1h3k9r5t7vx4mzc }
                  deleted: { type: boolean, enum: [true] }
        default: { $ref: "#/components/responses/Problem" }

  /v1/idempotency-keys:
    get:
      tags: [Keys]
      operationId: listKeyUses
      summary: See what became of a key
      description: One row for each endpoint where the key is in force. An attempt that has not committed is not shown, so an empty list does not prove that none is running.
      parameters:
        - { name: key, in: query, required: true, schema: { type: string }, example: example-1 }
      responses:
        "200":
          description: The key's uses.
          content:
            application/json: { schema: { $ref: "#/components/schemas/KeyUsePage" } }
        default: { $ref: "#/components/responses/Problem" }

  /v1/idempotency-keys/cancel:
    post:
      tags: [Keys]
      operationId: cancelKey
      summary: Give up on a request whose reply was lost
      description: It is safe to repeat, and needs no `Idempotency-Key` of its own. It waits for the request if that is running.
      requestBody:
        required: true
        content:
          application/json:
            example: { key: never-sent-1, endpoint: POST /v1/payments }
            schema:
              type: object
              additionalProperties: false
              required: [key, endpoint]
              properties:
                key: { type: string, description: The request's `Idempotency-Key`. }
                endpoint: { type: string, description: "Its method and its route or path, such as `POST /v1/holds/{id}/capture`." }
      responses:
        "200":
          description: What became of the request.
          content: { application/json: { schema: { $ref: "#/components/schemas/Cancellation" } } }
        default: { $ref: "#/components/responses/Problem" }
  /healthz:
    get:
      tags: [Service]
      operationId: live
      summary: Whether the process is alive
      security: []
      responses: &health
        "200":
          description: It is.
          content: { application/json: { schema: { type: object, properties: { status: { type: string, enum: [ok] } } } } }
        default: { $ref: "#/components/responses/Problem" }
  /readyz:
    get:
      tags: [Service]
      operationId: ready
      summary: Whether it can reach and write to its database, with every grant that it needs
      security: []
      responses: *health
  /webhooks/{provider}:
    post:
      tags: [Service]
      operationId: receiveNotification
      summary: Take the provider's notifications
      description: The provider's signature is the credential, so a request from this page is refused. The route exists only for the provider in use, and only when its secret is set.
      security: []
      parameters:
        - { name: provider, in: path, required: true, schema: { type: string }, example: sandbox }
      responses: *health

components:
  securitySchemes:
    apiKey: { type: http, scheme: bearer, description: "A tenant's API key, `sekali_...`. A route outside its scope answers 403." }

  parameters:
    Key:
      name: Idempotency-Key
      in: header
      required: true
      description: 1 to 255 printable ASCII characters, bare or quoted. Make one for each intent, and repeat it on every retry.
      schema: { type: string, minLength: 1 }
      example: example-1
    FirstSent:
      name: Repeatability-First-Sent
      in: header
      description: When this request was first sent, as an HTTP date. If the key may have been forgotten since, the answer is 412 and nothing is done.
      schema: { type: string }
    Id:
      name: id
      in: path
      required: true
      description: The `id` in the answer that made or listed it. On this page, `{{latest}}` stands for the last one of its kind that you made.
      schema: { type: string }
      example: "{{latest}}"
    Limit: { name: limit, in: query, schema: { type: integer, minimum: 1, maximum: 200, default: 50 } }
    Cursor: { name: cursor, in: query, description: The `next_cursor` of the page before., schema: { type: string } }
    Reference: { name: reference, in: query, description: Only those with this reference., schema: { type: string } }
    CreatedFrom: { name: created_from, in: query, description: Only those made at this time or later. RFC 3339 with an offset., schema: { type: string, format: date-time } }
    CreatedBefore: { name: created_before, in: query, description: Only those made before this time., schema: { type: string, format: date-time } }
    SucceededFrom: { name: succeeded_from, in: query, description: Only those that succeeded at this time or later. The list is then in the order of `succeeded_at`. Keep the range short if another filter matches few of its rows., schema: { type: string, format: date-time } }
    SucceededBefore: { name: succeeded_before, in: query, description: Only those that succeeded before this time. The list is then in the order of `succeeded_at`., schema: { type: string, format: date-time } }
    AccountId: { name: account_id, in: query, description: "Only those whose `account_id`, `from_account_id` or `to_account_id` is this. It does not look at splits.", schema: { type: string } }
    OrderId: { name: order_id, in: query, description: Only those of this order., schema: { type: string } }
    PaymentId: { name: payment_id, in: query, description: Only those of this payment., schema: { type: string } }
    TransactionId: { name: transaction_id, in: query, description: Only those of this transaction., schema: { type: string } }
    Status: { name: status, in: query, description: Only those with this status., schema: { type: string, enum: [processing, pending, succeeded, failed, needs_review] } }

  headers:
    Location: { required: true, description: Where to read the resource., schema: { type: string } }
    Expires: { required: true, description: "When the key is new again, as an HTTP date.", schema: { type: string } }
    Replayed: { description: Present when an earlier request claimed the key., schema: { type: string, enum: ["true"] } }
    OriginalRequestId: { description: "On a replay, the id of the request that claimed the key.", schema: { type: string } }
    RequestId: { required: true, description: This request's own id., schema: { type: string } }
    RetryAfter: { description: "Seconds to wait, on a 202, a 409 or a 503.", schema: { type: integer } }

  responses:
    Problem:
      description: An error. A 402, a 404 to a keyed request, and a 422 other than `IDEMPOTENCY_KEY_REUSED` are stored and replayed.
      headers:
        Retry-After: { $ref: "#/components/headers/RetryAfter" }
        X-Request-Id: { $ref: "#/components/headers/RequestId" }
      content: { application/problem+json: { schema: { $ref: "#/components/schemas/Problem" } } }

  schemas:
    AmountInput:
      description: A positive decimal in the major unit, with no more fraction digits than the currency has, and at most 10^15 minor units.
      oneOf: [{ type: number }, { type: string }]
      example: "19.99"
    CurrencyInput: { type: string, description: "An ISO 4217 code, in either case.", example: IDR }
    TransferInput:
      type: object
      additionalProperties: false
      required: [from_account_id, to_account_id, amount, currency]
      properties:
        from_account_id: { type: string }
        to_account_id: { type: string }
        amount: { $ref: "#/components/schemas/AmountInput" }
        currency: { $ref: "#/components/schemas/CurrencyInput" }
        reference: { $ref: "#/components/schemas/Reference" }
        metadata: { $ref: "#/components/schemas/Metadata" }
    SplitsInput:
      type: array
      description: Parts of the amount that belong to other accounts, such as a fee. The rest belongs to the usual account. Parts that add up to more than the amount get a 400.
      maxItems: 100
      items:
        type: object
        additionalProperties: false
        required: [account_id, amount]
        properties:
          account_id: { type: string }
          amount: { $ref: "#/components/schemas/AmountInput" }
    ItemsInput:
      type: array
      description: An order has at most 1000 items in all, and its total must be more than zero.
      minItems: 1
      maxItems: 1000
      items:
        type: object
        additionalProperties: false
        required: [sku, quantity, unit_price]
        properties:
          sku: { type: string, minLength: 1, maxLength: 128 }
          quantity: { type: integer, minimum: 1, maximum: 1000000000, description: Its digits as a string will do too. }
          unit_price:
            description: A decimal in the major unit. It is zero for a gift, and below zero for a discount.
            oneOf: [{ type: number }, { type: string }]
    Amount: { type: string, pattern: '^-?\d+(\.\d+)?$', example: "125000.00" }
    Currency: { type: string, pattern: "^[A-Z]{3}$", example: IDR }
    Time: { type: string, format: date-time }
    SucceededAt: { type: string, format: date-time, nullable: true, description: "When Sekali recorded its success, a moment before it posted the entries." }
    Reference:
      type: string
      nullable: true
      minLength: 1
      maxLength: 255
      description: Your own name for the resource, unique for ever among those of its type. It stops a second effect when the key cannot. A payment, refund or payout that fails frees it.
    Metadata:
      type: object
      description: Up to 50 pairs, with names of up to 40 characters.
      maxProperties: 50
      additionalProperties: { type: string, maxLength: 500 }
    Splits:
      type: array
      items:
        type: object
        additionalProperties: false
        required: [account_id, amount]
        properties:
          account_id: { type: string }
          amount: { $ref: "#/components/schemas/Amount" }
    Export:
      type: string
      description: Every row that matches, whatever the `limit`, with a column for each member. If it fails part-way, its last line starts with `"ERROR` and the connection is broken.
    NextCursor: { type: string, nullable: true, description: Null on the last page., example: null }
    AccountPage:
      type: object
      required: [data, next_cursor]
      properties: { data: { type: array, items: { $ref: "#/components/schemas/Account" } }, next_cursor: { $ref: "#/components/schemas/NextCursor" } }
    BalancePage:
      type: object
      required: [data, next_cursor]
      properties: { data: { type: array, items: { $ref: "#/components/schemas/Balance" } }, next_cursor: { $ref: "#/components/schemas/NextCursor" } }
    EntryPage:
      type: object
      required: [data, next_cursor]
      properties: { data: { type: array, items: { $ref: "#/components/schemas/Entry" } }, next_cursor: { $ref: "#/components/schemas/NextCursor" } }
    TransferPage:
      type: object
      required: [data, next_cursor]
      properties: { data: { type: array, items: { $ref: "#/components/schemas/Transfer" } }, next_cursor: { $ref: "#/components/schemas/NextCursor" } }
    TransactionPage:
      type: object
      required: [data, next_cursor]
      properties: { data: { type: array, items: { $ref: "#/components/schemas/Transaction" } }, next_cursor: { $ref: "#/components/schemas/NextCursor" } }
    HoldPage:
      type: object
      required: [data, next_cursor]
      properties: { data: { type: array, items: { $ref: "#/components/schemas/Hold" } }, next_cursor: { $ref: "#/components/schemas/NextCursor" } }
    OrderPage:
      type: object
      required: [data, next_cursor]
      properties: { data: { type: array, items: { $ref: "#/components/schemas/Order" } }, next_cursor: { $ref: "#/components/schemas/NextCursor" } }
    PaymentPage:
      type: object
      required: [data, next_cursor]
      properties: { data: { type: array, items: { $ref: "#/components/schemas/Payment" } }, next_cursor: { $ref: "#/components/schemas/NextCursor" } }
    RefundPage:
      type: object
      required: [data, next_cursor]
      properties: { data: { type: array, items: { $ref: "#/components/schemas/Refund" } }, next_cursor: { $ref: "#/components/schemas/NextCursor" } }
    PayoutPage:
      type: object
      required: [data, next_cursor]
      properties: { data: { type: array, items: { $ref: "#/components/schemas/Payout" } }, next_cursor: { $ref: "#/components/schemas/NextCursor" } }
    AdjustmentPage:
      type: object
      required: [data, next_cursor]
      properties: { data: { type: array, items: { $ref: "#/components/schemas/Adjustment" } }, next_cursor: { $ref: "#/components/schemas/NextCursor" } }
    EventPage:
      type: object
      required: [data, next_cursor]
      properties: { data: { type: array, items: { $ref: "#/components/schemas/Event" } }, next_cursor: { $ref: "#/components/schemas/NextCursor" } }
    WebhookEndpointPage:
      type: object
      required: [data, next_cursor]
      properties: { data: { type: array, items: { $ref: "#/components/schemas/WebhookEndpoint" } }, next_cursor: { $ref: "#/components/schemas/NextCursor" } }
    KeyUsePage:
      type: object
      required: [data, next_cursor]
      properties: { data: { type: array, items: { $ref: "#/components/schemas/KeyUse" } }, next_cursor: { $ref: "#/components/schemas/NextCursor" } }

    Account:
      type: object
      example: { id: acct_06hcv3nqw5tb1c7m2r9fj4x8ek, kind: standard, name: Wallet, currency: IDR, balance: "125000.00", available: "125000.00",
        allow_negative: false, reference: null, metadata: {}, created_at: "2026-03-02T09:30:00.123456Z" }
      additionalProperties: false
      required: [id, name, currency, balance, available, allow_negative, reference, metadata, created_at]
      properties:
        id: { type: string }
        kind: { type: string, enum: [standard, system], description: "The system accounts are `clearing` and `payout_clearing`, which stand for the money at the providers, and `shortfall`. Only `shortfall` takes transfers, and it gives only what it has above zero." }
        name: { type: string }
        currency: { $ref: "#/components/schemas/Currency" }
        balance: { $ref: "#/components/schemas/Amount" }
        available: { allOf: [$ref: "#/components/schemas/Amount"], description: The balance less what open holds and unsettled refunds and payouts have reserved. }
        allow_negative: { type: boolean }
        reference: { $ref: "#/components/schemas/Reference" }
        metadata: { $ref: "#/components/schemas/Metadata" }
        created_at: { $ref: "#/components/schemas/Time" }
        owed: { allOf: [$ref: "#/components/schemas/Amount"], description: "What the shortfall account has paid for it and not had back. A payout can take only `available` less this." }
        frozen: { type: boolean, description: Whether requests are kept from taking its money. }
    Balance:
      type: object
      additionalProperties: false
      required: [account_id, balance, currency, as_of, account_name, account_kind, account_reference]
      example: { account_id: acct_06hcv3nqw5tb1c7m2r9fj4x8ek, balance: "125000.00", currency: IDR, as_of: "2026-03-31T16:59:59.000000Z",
        account_name: Wallet, account_kind: standard, account_reference: null }
      properties:
        account_id: { type: string }
        balance: { $ref: "#/components/schemas/Amount" }
        currency: { type: string }
        as_of: { type: string, format: date-time }
        account_name: { type: string }
        account_kind: { type: string, enum: [standard, system] }
        account_reference: { $ref: "#/components/schemas/Reference" }
    Entry:
      type: object
      example: { id: ent_06hcv3nqw5tb1c7m2r9fj4x8em, account_id: acct_06hcv3nqw5tb1c7m2r9fj4x8ek, amount: "125000.00", balance: "125000.00",
        currency: IDR, source_type: transfer, source_id: tr_06hcv3nr0svg50nke1k6q9gmaw, created_at: "2026-03-02T09:30:00.123456Z" }
      additionalProperties: false
      required: [id, account_id, amount, balance, currency, source_type, source_id, created_at]
      properties:
        id: { type: string }
        account_id: { type: string }
        amount: { allOf: [$ref: "#/components/schemas/Amount"], description: Negative when money left. }
        balance: { allOf: [$ref: "#/components/schemas/Amount"], description: The balance after it. }
        currency: { $ref: "#/components/schemas/Currency" }
        source_type: { type: string, enum: [adjustment, transfer, payment, refund, payout] }
        source_id: { type: string }
        created_at: { $ref: "#/components/schemas/Time" }
        account_name: { type: string }
        reference: { allOf: [$ref: "#/components/schemas/Reference"], nullable: true, description: The source's. }
        other_account_id: { type: string, nullable: true, description: "The other side of the source, unless that is several accounts." }
    Transfer:
      type: object
      example: { id: tr_06hcv3nr0svg50nke1k6q9gmaw, from_account_id: acct_06hcv3nqvsydq3pywkhxyrhsxc, to_account_id: acct_06hcv3nqw5tb1c7m2r9fj4x8ek,
        amount: "125000.00", currency: IDR, reference: null, metadata: {}, created_at: "2026-03-02T09:30:00.123456Z" }
      additionalProperties: false
      required: [id, from_account_id, to_account_id, amount, currency, reference, metadata, created_at]
      properties:
        id: { type: string }
        from_account_id: { type: string }
        to_account_id: { type: string }
        amount: { $ref: "#/components/schemas/Amount" }
        currency: { $ref: "#/components/schemas/Currency" }
        transaction_id: { type: string, description: The transaction that it is part of. A transfer that was made alone does not have this member. }
        reference: { $ref: "#/components/schemas/Reference" }
        metadata: { $ref: "#/components/schemas/Metadata" }
        created_at: { $ref: "#/components/schemas/Time" }
    Transaction:
      type: object
      example: { id: txn_06hcv3nr2hwc93fa6d0s5y1bn4, transfers: [{ id: tr_06hcv3nr2hwc93fa6d0s5y1bn8, from_account_id: acct_06hcv3nqvsydq3pywkhxyrhsxc,
        to_account_id: acct_06hcv3nqw5tb1c7m2r9fj4x8ek, amount: "125000.00", currency: IDR, transaction_id: txn_06hcv3nr2hwc93fa6d0s5y1bn4, reference: null,
        metadata: {}, created_at: "2026-03-02T09:30:00.123456Z" }], reverses: null, reference: sale-17, metadata: {}, created_at: "2026-03-02T09:30:00.123456Z" }
      additionalProperties: false
      required: [id, transfers, reverses, reference, metadata, created_at]
      properties:
        id: { type: string }
        transfers: { type: array, description: In the order in which they applied., items: { $ref: "#/components/schemas/Transfer" } }
        reverses: { type: string, nullable: true, description: "For a reversal, the transfer or transaction that it moved back." }
        reference: { $ref: "#/components/schemas/Reference" }
        metadata: { $ref: "#/components/schemas/Metadata" }
        created_at: { $ref: "#/components/schemas/Time" }
    Hold:
      type: object
      example: { id: hold_06hcv3nr3dx4v2h7bq5e8w0tzg, status: held, from_account_id: acct_06hcv3nqvsydq3pywkhxyrhsxc, to_account_id: acct_06hcv3nqw5tb1c7m2r9fj4x8ek,
        amount: "125000.00", amount_captured: "0.00", currency: IDR, transaction_id: null, expires_at: null, reference: null, metadata: {}, created_at: "2026-03-02T09:30:00.123456Z" }
      additionalProperties: false
      required: [id, status, from_account_id, to_account_id, amount, amount_captured, currency, transaction_id, expires_at, reference, metadata, created_at]
      properties:
        id: { type: string }
        status: { type: string, enum: [held, captured, voided, expired] }
        from_account_id: { type: string }
        to_account_id: { type: string }
        amount: { $ref: "#/components/schemas/Amount" }
        amount_captured: { $ref: "#/components/schemas/Amount" }
        currency: { $ref: "#/components/schemas/Currency" }
        transaction_id: { type: string, nullable: true, description: The transaction that its capture posted. }
        expires_at: { type: string, format: date-time, nullable: true }
        reference: { $ref: "#/components/schemas/Reference" }
        metadata: { $ref: "#/components/schemas/Metadata" }
        created_at: { $ref: "#/components/schemas/Time" }
    Order:
      type: object
      example: { id: ord_06hcv3nwxxyvxfd8k7wwy76gg8, status: open, currency: IDR, total: "125000.00",
        items: [{ sku: KOPI-250, quantity: 2, unit_price: "62500.00" }], reference: cart-17, metadata: {}, created_at: "2026-03-02T09:30:00.123456Z" }
      additionalProperties: false
      required: [id, status, currency, total, items, reference, metadata, created_at]
      properties:
        id: { type: string }
        status: &orderStatus { type: string, enum: [open, paying, paid, cancelled] }
        currency: { $ref: "#/components/schemas/Currency" }
        total: { $ref: "#/components/schemas/Amount" }
        items: &orderItems
          type: array
          items:
            type: object
            additionalProperties: false
            required: [sku, quantity, unit_price]
            properties:
              sku: { type: string }
              quantity: { type: integer }
              unit_price: { $ref: "#/components/schemas/Amount" }
        reference: { $ref: "#/components/schemas/Reference" }
        metadata: { $ref: "#/components/schemas/Metadata" }
        created_at: { $ref: "#/components/schemas/Time" }
    Status:
      type: string
      description: "`processing` and `needs_review`: the outcome is not known. `pending`: the provider awaits the payer. The others are final."
      enum: [processing, pending, succeeded, failed, needs_review]
    Reason:
      type: string
      nullable: true
      description: Why it failed or needs review.
      enum: [declined, expired, cancelled, provider_unavailable, resolved_by_operator, outcome_unknown, amount_mismatch, already_handled, null]
    Payment:
      type: object
      example: { id: pay_06hcv3nr4srrqc1ds0htkz9cjc, account_id: acct_06hcv3nqw5tb1c7m2r9fj4x8ek, order_id: null, amount: "125000.00", amount_refunded: "0.00",
        currency: IDR, splits: [], status: succeeded, reason: null, message: null, provider: sandbox, provider_id: sb_k4xq7mzt2wn6hdr3vby5pjcf2a, next_action: null,
        expires_at: null, customer: null, off_session: false, reference: null, metadata: {}, created_at: "2026-03-02T09:30:00.123456Z" }
      additionalProperties: false
      required: [id, account_id, order_id, amount, amount_refunded, currency, status, reason, message, provider, provider_id, next_action, reference, metadata, created_at]
      properties: &payment
        id: { type: string }
        account_id: { type: string }
        order_id: { type: string, nullable: true }
        amount: { $ref: "#/components/schemas/Amount" }
        amount_refunded: { allOf: [$ref: "#/components/schemas/Amount"], description: "The sum of its refunds that succeeded, less those that failed afterwards." }
        amount_adjusted: { allOf: [$ref: "#/components/schemas/Amount"], description: "The sum of its disputes, won disputes and reversal. It is negative while the provider keeps money back, and that much cannot be refunded." }
        currency: { $ref: "#/components/schemas/Currency" }
        splits: { $ref: "#/components/schemas/Splits" }
        status: { $ref: "#/components/schemas/Status" }
        reason: { $ref: "#/components/schemas/Reason" }
        message: { type: string, nullable: true, description: The provider's own words on the reason. }
        provider: { type: string }
        provider_id: { type: string, nullable: true }
        next_action:
          type: object
          nullable: true
          description: What the payer must do, while it is pending. `type` says which other members it has.
          additionalProperties: { type: string }
        expires_at: { type: string, format: date-time, nullable: true, description: "When the payer's time ends, while it is pending." }
        customer: { type: string, nullable: true }
        off_session: { type: boolean }
        reference: { $ref: "#/components/schemas/Reference" }
        metadata: { $ref: "#/components/schemas/Metadata" }
        created_at: { $ref: "#/components/schemas/Time" }
        succeeded_at: { $ref: "#/components/schemas/SucceededAt" }
        returned_at: { type: string, format: date-time, nullable: true, description: "When the provider undid the charge for good. A dispute can still be won, and so does not count." }
        liable_account_id: &liable { type: string, nullable: true, description: The account that gives what the payment's own no longer has when money goes back. }
    Refund:
      type: object
      example: { id: re_06hcv3nyb5vgb188er51b8ja70, payment_id: pay_06hcv3nr4srrqc1ds0htkz9cjc, amount: "25000.00", currency: IDR, splits: [], status: succeeded,
        reason: null, message: null, provider: sandbox, provider_id: sb_e6tw3jnh5rkd2qxa7mcz4ybp6s, reference: null, metadata: {}, created_at: "2026-03-02T09:30:00.123456Z" }
      additionalProperties: false
      required: [id, payment_id, amount, currency, status, reason, message, provider, provider_id, reference, metadata, created_at]
      properties: &refund
        id: { type: string }
        payment_id: { type: string }
        amount: { $ref: "#/components/schemas/Amount" }
        currency: { $ref: "#/components/schemas/Currency" }
        splits: { $ref: "#/components/schemas/Splits" }
        shortfalls: { allOf: [$ref: "#/components/schemas/Splits"], description: What the shortfall account gave for each account. Only a refund whose origin is `provider` has any. }
        origin: { type: string, enum: [api, provider], description: "`provider` if it was made in the provider's dashboard. Such a refund appears once it has succeeded." }
        status: { $ref: "#/components/schemas/Status" }
        reason: { $ref: "#/components/schemas/Reason" }
        message: { type: string, nullable: true }
        provider: { type: string }
        provider_id: { type: string, nullable: true }
        reference: { $ref: "#/components/schemas/Reference" }
        metadata: { $ref: "#/components/schemas/Metadata" }
        created_at: { $ref: "#/components/schemas/Time" }
        succeeded_at: { $ref: "#/components/schemas/SucceededAt" }
        returned_at: { type: string, format: date-time, nullable: true, description: "When its money came back after it had succeeded." }
        liable_account_id: *liable
        liable_amount: { allOf: [$ref: "#/components/schemas/Amount"], description: How much of the part of the payment's own account was the liable account's instead. }
    Payout:
      type: object
      example: { id: po_06hcv3p0f7t2d9k4s6w1m8xq3c, account_id: acct_06hcv3nqw5tb1c7m2r9fj4x8ek, amount: "10000.00", currency: IDR,
        destination: { channel: ID_BCA, account_number_last4: "7890", holder_name: Example Seller }, status: pending, reason: null, message: null,
        provider: xendit, provider_id: disb-8c41e7a09b3d52f6a1c4e970, reference: null, metadata: {}, created_at: "2026-03-02T09:30:00.123456Z" }
      additionalProperties: false
      required: [id, account_id, amount, currency, destination, status, reason, message, provider, provider_id, reference, metadata, created_at]
      properties:
        id: { type: string }
        account_id: { type: string }
        amount: { $ref: "#/components/schemas/Amount" }
        currency: { $ref: "#/components/schemas/Currency" }
        destination:
          type: object
          additionalProperties: false
          required: [channel, account_number_last4, holder_name]
          properties:
            channel: { type: string }
            account_number_last4: { type: string, maxLength: 4 }
            holder_name: { type: string }
        status: { $ref: "#/components/schemas/Status" }
        reason: { $ref: "#/components/schemas/Reason" }
        message: { type: string, nullable: true }
        provider: { type: string }
        provider_id: { type: string, nullable: true }
        reference: { $ref: "#/components/schemas/Reference" }
        metadata: { $ref: "#/components/schemas/Metadata" }
        created_at: { $ref: "#/components/schemas/Time" }
        succeeded_at: { $ref: "#/components/schemas/SucceededAt" }
        returned_at: { type: string, format: date-time, nullable: true, description: "When the bank sent the money back." }
    AdjustmentKind: { type: string, enum: [dispute, dispute_won, reversal, refund_failed, payout_returned] }
    Adjustment:
      type: object
      description: Money that the provider moved by itself, after a payment, a refund or a payout had succeeded.
      example: { id: adj_06hcv3p2k9vmb4x7e0r5t8n1dq, kind: dispute, payment_id: pay_06hcv3nr4srrqc1ds0htkz9cjc, refund_id: null, payout_id: null,
        account_id: acct_06hcv3nqw5tb1c7m2r9fj4x8ek, amount: "-125000.00", currency: IDR, splits: [], shortfalls: [],
        provider_id: sb_r2dm7xk4cq6tzh3wvn5yb7jpfa, reference: null, metadata: {}, created_at: "2026-03-02T09:30:00.123456Z" }
      additionalProperties: false
      required: [id, kind, payment_id, refund_id, payout_id, account_id, amount, currency, splits, shortfalls, provider_id, reference, metadata, created_at]
      properties:
        id: { type: string }
        kind: { $ref: "#/components/schemas/AdjustmentKind" }
        payment_id: { type: string, nullable: true, description: "The payment that it adjusts, or whose refund failed." }
        refund_id: { type: string, nullable: true }
        payout_id: { type: string, nullable: true }
        account_id: { type: string, description: The payment's or the payout's account. Its part is what the splits leave. }
        amount: { allOf: [$ref: "#/components/schemas/Amount"], description: Negative when the provider took the money. }
        currency: { $ref: "#/components/schemas/Currency" }
        splits: { allOf: [$ref: "#/components/schemas/Splits"], description: "The other accounts' parts, without a sign." }
        shortfalls: { allOf: [$ref: "#/components/schemas/Splits"], description: How much of each account's part the shortfall account gave or got. }
        provider_id: { type: string, description: "The provider's id of the dispute, or of what it undid. A won dispute has its dispute's." }
        reference: { allOf: [$ref: "#/components/schemas/Reference"], nullable: true, description: Always null. }
        metadata: { $ref: "#/components/schemas/Metadata" }
        created_at: { $ref: "#/components/schemas/Time" }
        liable_account_id: *liable
        liable_amount: { allOf: [$ref: "#/components/schemas/Amount"], description: How much of the part of the payment's own account was the liable account's instead. }
    Event:
      example: { id: evt_06hcv3nr5xsd5800nkjhp48fvr, type: payment.succeeded, timestamp: "2026-03-02T09:30:00.123456Z", created_at: "2026-03-02T09:30:00.123456Z",
        data: { id: pay_06hcv3nr4srrqc1ds0htkz9cjc, status: succeeded, amount: "125000.00", currency: IDR, reference: null } }
      description: Its `type` says what its `data` is, which is the resource as the change left it. This is also the body of a delivery to a webhook endpoint.
      oneOf:
        - $ref: "#/components/schemas/AccountEvent"
        - $ref: "#/components/schemas/TransferEvent"
        - $ref: "#/components/schemas/TransactionEvent"
        - $ref: "#/components/schemas/HoldEvent"
        - $ref: "#/components/schemas/OrderEvent"
        - $ref: "#/components/schemas/PaymentEvent"
        - $ref: "#/components/schemas/RefundEvent"
        - $ref: "#/components/schemas/PayoutEvent"
        - $ref: "#/components/schemas/AdjustmentEvent"
        - $ref: "#/components/schemas/WebhookEndpointEvent"
    AccountEvent:
      type: object
      additionalProperties: false
      required: [id, type, timestamp, created_at, data]
      properties:
        id: &eventId { type: string, description: The same on every delivery. }
        type: { type: string, enum: [account.created, account.updated] }
        timestamp: &timestamp { allOf: [$ref: "#/components/schemas/Time"], description: "`created_at`, under its name in Standard Webhooks." }
        created_at: { $ref: "#/components/schemas/Time" }
        data: { $ref: "#/components/schemas/Account" }
    TransferEvent:
      type: object
      additionalProperties: false
      required: [id, type, timestamp, created_at, data]
      properties:
        id: *eventId
        type: { type: string, enum: [transfer.created] }
        timestamp: *timestamp
        created_at: { $ref: "#/components/schemas/Time" }
        data: { $ref: "#/components/schemas/Transfer" }
    TransactionEvent:
      type: object
      additionalProperties: false
      required: [id, type, timestamp, created_at, data]
      properties:
        id: *eventId
        type: { type: string, enum: [transaction.created, reversal.created] }
        timestamp: *timestamp
        created_at: { $ref: "#/components/schemas/Time" }
        data: { $ref: "#/components/schemas/Transaction" }
    HoldEvent:
      type: object
      additionalProperties: false
      required: [id, type, timestamp, created_at, data]
      properties:
        id: *eventId
        type: { type: string, enum: [hold.created, hold.captured, hold.voided, hold.expired] }
        timestamp: *timestamp
        created_at: { $ref: "#/components/schemas/Time" }
        data: { $ref: "#/components/schemas/Hold" }
    OrderEvent:
      type: object
      additionalProperties: false
      required: [id, type, timestamp, created_at, data]
      properties:
        id: *eventId
        type: { type: string, enum: [order.created, order.updated, order.paying, order.paid, order.open, order.cancelled] }
        timestamp: *timestamp
        created_at: { $ref: "#/components/schemas/Time" }
        data: { $ref: "#/components/schemas/OrderOfEvent" }
    PaymentEvent:
      type: object
      additionalProperties: false
      required: [id, type, timestamp, created_at, data]
      properties:
        id: *eventId
        type: { type: string, enum: [payment.created, payment.pending, payment.succeeded, payment.failed, payment.needs_review, payment.updated] }
        timestamp: *timestamp
        created_at: { $ref: "#/components/schemas/Time" }
        data: { $ref: "#/components/schemas/PaymentOfEvent" }
    RefundEvent:
      type: object
      additionalProperties: false
      required: [id, type, timestamp, created_at, data]
      properties:
        id: *eventId
        type: { type: string, enum: [refund.created, refund.pending, refund.succeeded, refund.failed, refund.needs_review, refund.updated] }
        timestamp: *timestamp
        created_at: { $ref: "#/components/schemas/Time" }
        data: { $ref: "#/components/schemas/RefundOfEvent" }
    PayoutEvent:
      type: object
      additionalProperties: false
      required: [id, type, timestamp, created_at, data]
      properties:
        id: *eventId
        type: { type: string, enum: [payout.created, payout.pending, payout.succeeded, payout.failed, payout.needs_review, payout.updated] }
        timestamp: *timestamp
        created_at: { $ref: "#/components/schemas/Time" }
        data: { $ref: "#/components/schemas/Payout" }
    AdjustmentEvent:
      type: object
      additionalProperties: false
      required: [id, type, timestamp, created_at, data]
      properties:
        id: *eventId
        type: { type: string, enum: [adjustment.created] }
        timestamp: *timestamp
        created_at: { $ref: "#/components/schemas/Time" }
        data: { $ref: "#/components/schemas/Adjustment" }
    WebhookEndpointEvent:
      type: object
      additionalProperties: false
      required: [id, type, timestamp, created_at, data]
      properties:
        id: *eventId
        type: { type: string, enum: [webhook_endpoint.created, webhook_endpoint.updated, webhook_endpoint.disabled, webhook_endpoint.deleted] }
        timestamp: *timestamp
        created_at: { $ref: "#/components/schemas/Time" }
        data: { $ref: "#/components/schemas/WebhookEndpointOfEvent" }
    PaymentOfEvent:
      type: object
      description: A payment, with no `next_action`. An event that the first release stored has only the required members and `order_id`.
      additionalProperties: false
      required: [id, status, amount, currency, reference]
      not: { required: [next_action] }
      properties: *payment
    RefundOfEvent:
      type: object
      description: A refund. An event that the first release stored has only the required members.
      additionalProperties: false
      required: [id, payment_id, status, amount, currency, reference]
      properties: *refund
    OrderOfEvent:
      type: object
      description: An order, with its total as `amount` too. An event that the first release stored has only the required members.
      additionalProperties: false
      required: [id, status, amount, currency, reference]
      properties:
        id: { type: string }
        status: *orderStatus
        currency: { $ref: "#/components/schemas/Currency" }
        total: { $ref: "#/components/schemas/Amount" }
        amount: { $ref: "#/components/schemas/Amount" }
        items: *orderItems
        reference: { $ref: "#/components/schemas/Reference" }
        metadata: { $ref: "#/components/schemas/Metadata" }
        created_at: { $ref: "#/components/schemas/Time" }
    WebhookEndpointOfEvent:
      type: object
      description: A webhook endpoint. Its `url` may hold a secret, and so is null.
      additionalProperties: false
      required: [id, url, event_types, status, disabled_reason, failing_since, last_error, reference, metadata, created_at]
      properties:
        id: { type: string }
        url: { type: string, nullable: true }
        event_types: { $ref: "#/components/schemas/EventTypes" }
        status: { type: string, enum: [enabled, disabled] }
        disabled_reason: { type: string, nullable: true, enum: [null, requested, gone, failing] }
        failing_since: { type: string, format: date-time, nullable: true }
        last_error: { type: string, nullable: true }
        reference: { $ref: "#/components/schemas/Reference" }
        metadata: { $ref: "#/components/schemas/Metadata" }
        created_at: { $ref: "#/components/schemas/Time" }
    EventTypes:
      type: array
      description: Each is a type such as `payment.succeeded`, all of a resource's such as `payment.*`, or `*` for every type, which is the default.
      minItems: 1
      maxItems: 100
      items: { type: string, example: payment.succeeded }
    WebhookEndpoint:
      type: object
      example: { id: we_06hcqe8b2dw1h3k9r5t7vx4mzc, url: "https://shop.example/hooks/sekali", event_types: [payment.needs_review], status: enabled,
        disabled_reason: null, failing_since: null, last_error: null, reference: null, metadata: {}, created_at: "2026-03-02T09:30:00.123456Z" }
      additionalProperties: false
      required: [id, url, event_types, status, disabled_reason, failing_since, last_error, reference, metadata, created_at]
      properties:
        id: { type: string, example: we_06hcqe8b2dw1h3k9r5t7vx4mzc }
        url: { type: string, example: "https://shop.example/hooks/sekali" }
        event_types: { $ref: "#/components/schemas/EventTypes" }
        status: { type: string, enum: [enabled, disabled] }
        disabled_reason:
          type: string
          nullable: true
          enum: [null, requested, gone, failing]
          description: "`gone` after it answered 410, and `failing` after 3 days of failures with no success."
        failing_since: { type: string, format: date-time, nullable: true, description: Null unless its deliveries are failing., example: "2026-12-31T10:50:31.154210Z" }
        last_error: { type: string, nullable: true, description: Why they are failing., example: the endpoint answered 500 }
        secret: { type: string, description: What deliveries are signed with. Only the answer that creates the endpoint has it., example: whsec_ZXhhbXBsZQ== }
        reference: { $ref: "#/components/schemas/Reference" }
        metadata: { $ref: "#/components/schemas/Metadata" }
        created_at: { $ref: "#/components/schemas/Time" }
    KeyUse:
      type: object
      example: { key: example-1, endpoint: POST /v1/transfers, state: completed, response_status: 201, location: /v1/transfers/tr_06hcv3nr0svg50nke1k6q9gmaw,
        request_id: req_06hcv3nr0hs6k2d9, created_at: "2026-03-02T09:30:00.123456Z", expires_at: "2026-03-04T09:30:00.123456Z" }
      additionalProperties: false
      required: [key, endpoint, state, response_status, location, request_id, created_at, expires_at]
      properties:
        key: { type: string }
        endpoint: { type: string, example: POST /v1/transfers }
        state: { type: string, enum: [in_progress, completed, cancelled] }
        response_status: { type: integer, nullable: true }
        location: { type: string, nullable: true }
        request_id: { type: string, description: The request that claimed the key. }
        created_at: { $ref: "#/components/schemas/Time" }
        expires_at: { type: string, format: date-time, nullable: true, description: Null while it is in progress. }
    Cancellation:
      type: object
      example: { outcome: cancelled, response_status: null, location: null }
      additionalProperties: false
      required: [outcome, response_status, location]
      properties:
        outcome:
          type: string
          enum: [cancelled, answered, unsettled]
          description: |
            With `cancelled` nothing was done, and for the endpoint's retention the key gets `IDEMPOTENCY_KEY_CANCELLED`. With `answered` it
            is too late, and nothing is undone. With `unsettled` the provider has the request, and its outcome is not known yet.
        response_status: { type: integer, nullable: true, description: "The status of the request's answer, if it has one." }
        location: { type: string, nullable: true, description: Where to read what it made. }
    Problem:
      type: object
      example: { type: "about:blank", title: Unprocessable Entity, status: 422, code: IDEMPOTENCY_KEY_REUSED, retryable: false,
        detail: This Idempotency-Key was used for a different request. Use a new key for a new request. }
      description: An RFC 9457 problem.
      additionalProperties: false
      required: [type, title, status, detail, code, retryable]
      properties:
        type: { type: string }
        title: { type: string }
        status: { type: integer }
        detail: { type: string }
        code:
          type: string
          enum:
            - UNAUTHENTICATED
            - FORBIDDEN
            - IDEMPOTENCY_KEY_MISSING
            - IDEMPOTENCY_KEY_INVALID
            - BODY_TOO_LARGE
            - REQUEST_TIMEOUT
            - UNSUPPORTED_MEDIA_TYPE
            - INVALID_JSON
            - INVALID_REQUEST
            - IDEMPOTENCY_KEY_REUSED
            - IDEMPOTENCY_KEY_IN_FLIGHT
            - IDEMPOTENCY_KEY_EXPIRED
            - IDEMPOTENCY_KEY_CANCELLED
            - NOT_FOUND
            - METHOD_NOT_ALLOWED
            - INSUFFICIENT_FUNDS
            - ACCOUNT_FROZEN
            - CURRENCY_MISMATCH
            - BALANCE_OVERFLOW
            - DUPLICATE_REFERENCE
            - ALREADY_REVERSED
            - HOLD_NOT_OPEN
            - CAPTURE_EXCEEDS_HOLD
            - ORDER_NOT_OPEN
            - AMOUNT_MISMATCH
            - PAYMENT_NOT_CANCELLABLE
            - PAYMENT_NOT_REFUNDABLE
            - REFUND_EXCEEDS_PAYMENT
            - TOO_MANY_REFUNDS
            - TOO_MANY_ENDPOINTS
            - CURSOR_EXPIRED
            - CURSOR_UNKNOWN
            - PAYMENT_DECLINED
            - REFUND_DECLINED
            - PAYOUT_DECLINED
            - PROVIDER_UNAVAILABLE
            - PROVIDER_NOT_CONFIGURED
            - UNAVAILABLE
            - OUTCOME_UNKNOWN
            - INTERNAL
        retryable: { type: boolean, description: Whether to send the same request with the same key again. }
        errors:
          type: array
          description: With `INVALID_REQUEST`, what is wrong with each field, up to 100.
          items:
            type: object
            required: [field, message]
            properties:
              field: { type: string, example: "items[0].unit_price" }
              message: { type: string }
        existing_id: { type: string, description: "With `DUPLICATE_REFERENCE`, the resource that has the reference. With `ALREADY_REVERSED`, the earlier reversal." }
        index: { type: integer, description: "Which of a transaction's transfers was refused, from 0." }
        matches:
          type: boolean
          description: |
            With `DUPLICATE_REFERENCE`, whether this request asks for the same thing as the one that used the reference. Metadata is never compared.

            - A payment must have the same account, liable account, order, amount, currency and splits. The payment method may differ.
            - A refund must have the same payment and amount, and the same splits if it gives any. One with no amount matches a refund that was made with none.
            - A payout must have the same account, amount, currency and destination.
            - For a transfer inside a transaction, the whole transaction must have the same transfers.
        returned: { type: boolean, description: "With `DUPLICATE_REFERENCE`, true if the money of the payment, refund or payout that has the reference came back. Send this request again with a new reference." }
        payment_id: { type: string, description: "With a 402, the payment that failed." }
        refund_id: { type: string, description: "With a 402, the refund that failed." }
        payout_id: { type: string, description: "With a 402, the payout that failed." }
