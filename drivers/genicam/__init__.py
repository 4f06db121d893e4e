"""GenICam cameras, through harvesters and the maker's GenTL producer. harvesters loads only when there is one."""
