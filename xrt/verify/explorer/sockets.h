// The explorer's stand-in for the kernel's sockets: one number, behind which there is one TCP
// connection at a time. A system call on it is a point where another party may go on, and orders no
// memory. The run fails for one that is made while the number is free.

#ifndef XRT_VERIFY_EXPLORER_SOCKETS_H_
#define XRT_VERIFY_EXPLORER_SOCKETS_H_

namespace xrt_verify {

// Puts a new connection behind the number, and returns that. Each byte that comes on the nth
// connection of a run has the value n. It has no room for a write until the peer makes some.
int OpenConnection();

bool IsNumberTaken();

// What the peer of the present connection does, unless that has been closed.
void PeerSends(int bytes);
void PeerEnds();
void PeerResets();  // One read or write gets the error.
void PeerMakesRoom();

// For the rest of the run the stand-in poller refuses edges, as the portable one does.
void RefuseEdges();

// Before each run.
void ResetSockets();

}  // namespace xrt_verify

#endif  // XRT_VERIFY_EXPLORER_SOCKETS_H_
