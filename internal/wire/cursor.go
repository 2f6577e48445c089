package wire

// Cursor returns the cursor of the page after it.
func (a Account) Cursor() string { return a.ID }

// Cursor returns the cursor of the page after it.
func (b Balance) Cursor() string { return b.AccountID }

// Cursor returns the cursor of the page after it.
func (e Entry) Cursor() string { return e.ID }

// Cursor returns the cursor of the page after it.
func (t Transfer) Cursor() string { return t.ID }

// Cursor returns the cursor of the page after it.
func (t Transaction) Cursor() string { return t.ID }

// Cursor returns the cursor of the page after it.
func (h Hold) Cursor() string { return h.ID }

// Cursor returns the cursor of the page after it.
func (o Order) Cursor() string { return o.ID }

// Cursor returns the cursor of the page after it.
func (w WebhookEndpoint) Cursor() string { return w.ID }

// Cursor returns the cursor of the page after it.
func (e Event) Cursor() string { return e.ID }

// Cursor returns the cursor of the page after it.
func (p Payment) Cursor() string { return p.ID }

// Cursor returns the cursor of the page after it.
func (r Refund) Cursor() string { return r.ID }

// Cursor returns the cursor of the page after it.
func (p Payout) Cursor() string { return p.ID }

// Cursor returns the cursor of the page after it.
func (a Adjustment) Cursor() string { return a.ID }
