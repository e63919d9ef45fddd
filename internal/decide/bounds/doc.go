// Package bounds applies intents to an autoscaled workload. The autoscaler stays in charge, and the
// intents move its minimum and maximum. The bounds that it has without intents are its own bounds.
// docs/autoscaled.md has the rules.
//
// [Decide] gives a [Plan], which returns each patch of the autoscaler as a [Write].
// This package sends none of them. It uses these terms:
//
//   - A direct autoscaler is an HPA or a ScaledObject that targets the workload itself. Intents move its bounds.
//   - A repointed autoscaler targets the ServiceScale instead, as "adopt --autoscaler" arranges. It keeps its
//     own bounds, and writes its count as the intent "autoscaler".
//   - The bounds object is the object whose spec has the bounds: the HPA, or under KEDA the ScaledObject.
//   - The record is the annotation servicescale.dev/bounds on that object, which holds the own bounds.
//
// # An example
//
// An HPA allows 3 to 30 pods, and its Deployment has 5. Someone sets "at least 8", and later
// unsets it. Each reconcile reads the objects, makes a new plan, and sends what that returns:
//
//	Step                  HPA       Record on the HPA                    Reconciler owns   Count
//	before                3 to 30   none                                 nothing           5
//	set: Start            8 to 30   own 3 to 30, written 8 to 30,        minReplicas       5
//	                                resizing
//	set: write the count  8 to 30   the same                             minReplicas       8
//	set: Finish           8 to 30   own 3 to 30, written 8 to 30         minReplicas       8
//	unset: Start          3 to 30   own 3 to 30, written 3 to 30         minReplicas       8
//	unset: Finish         3 to 30   none                                 nothing           8
//
// [Plan.Start] comes before the count, or the HPA would take the count back. It stores the own
// bounds in the same patch that changes them, so a command can be killed after any row, and the next
// reconcile goes on from there. [Plan.Finish] comes after the count and the check for drift.
// It clears "resizing", and removes the record once there is nothing left to restore.
//
// # Disown
//
// A patch makes the reconciler the owner, in managedFields, of each field that it changes, even
// if the patch only restores the field, as "unset: Start" shows. The next server-side apply of
// the HPA's manifest would conflict on such a field, so a later patch has to give it up. That patch
// is normally Finish.
//
// Say that "at least 8" is instead replaced by "at most 6", on a ScaledObject that someone has paused
// at 8. Start writes 3 to 6, and the reconciler owns both bounds. The pause rules out the count, so the
// reconcile never comes to Finish. [Write.Disown] gives up the minimum at once, and keeps the
// maximum. If the command is killed before that, [Plan.Disown] does it in the next reconcile.
//
// # Fence
//
// Say that a slow reconcile has planned "set: Start", and the unset comes before it has sent that
// patch. The reconcile of the unset finds 3 to 30 and no record, so Start and Finish have nothing to
// write. The slow patch would then land, and leave 8 to 30 for an intent that is gone.
//
// [Plan.Fence] prevents that. It writes a record that changes no bound, which [Restore] then removes.
// The HPA's resourceVersion changes, and the slow patch fails, since every Write is conditional on it.
package bounds
