package wire

// Roles is the set of reasons for which a player keeps a neighbour.
type Roles uint8

const (
	// RoleAoI marks a player inside the area of interest or its buffer.
	RoleAoI Roles = 1 << iota
	// RoleBinding marks the nearest player in one of the four quadrants.
	RoleBinding
	// RoleSoft marks a player that needs this one, which keeps the relation symmetric.
	RoleSoft

	allRoles = RoleSoft<<1 - 1
)

// Has reports whether the set holds any of the given roles.
func (r Roles) Has(role Roles) bool { return r&role != 0 }

// Names lists the roles as "aoi", "binding" and "soft".
func (r Roles) Names() []string {
	names := []string{}
	for i, name := range [...]string{"aoi", "binding", "soft"} {
		if r.Has(1 << i) {
			names = append(names, name)
		}
	}
	return names
}
