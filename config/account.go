package config

// Account returns the named account or, if there is none, an empty one, which admits nobody.
func (c *Config) Account(platform, name string) *Account {
	for i := range c.Accounts {
		if a := &c.Accounts[i]; a.Platform == platform && a.Name == name {
			return a
		}
	}
	return &Account{}
}
