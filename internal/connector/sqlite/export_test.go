package sqlite

// ReadAsGuest has the database read as a user who does not own it would.
func (db *Database) ReadAsGuest() { db.guest = &guest{} }
