package config

import "slices"

// Account returns the named account or, if there is none, an empty one, which admits nobody.
func (c *Config) Account(platform, name string) *Account {
	for i := range c.Accounts {
		if a := &c.Accounts[i]; a.Platform == platform && a.Name == name {
			return a
		}
	}
	return &Account{}
}

// Allows reports whether allowFrom lists the user by id.
func (a *Account) Allows(userID string) bool { return slices.Contains(a.rules.allowFrom, userID) }

// SoleMember returns the id of the only person in allowFrom, or "".
func (a *Account) SoleMember() string {
	if people := a.rules.allowFrom; len(people) == 1 && isID(people[0]) {
		return people[0]
	}
	return ""
}
