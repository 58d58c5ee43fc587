package testdb

import "syscall"

// dieWithParent shuts the postmaster down if this process is killed. SIGQUIT,
// unlike SIGKILL, lets it end its children and release its shared memory.
func dieWithParent(attr *syscall.SysProcAttr) { attr.Pdeathsig = syscall.SIGQUIT }
