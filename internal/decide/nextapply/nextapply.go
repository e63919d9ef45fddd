// Package nextapply says what the next apply of a manifest will do. The command diff, the
// findings, the review of files and the warnings of a write all ask it, and so agree.
//
// It works in three steps:
//
//  1. Appliers infers who applies an object, and by which Method.
//  2. The Applier works out the state of each Field: whether it is in the new manifest,
//     whether it was in the previous one, and who owns it.
//  3. Method.Apply gives the Result for that state.
//
// Where a record is missing, each state that is possible is tried, and Results that differ
// leave the answer in doubt.
//
// PredictCount takes these steps for a workload's count, and PredictMerge for an autoscaler
// or a ServiceScale. Manifests needs no new manifest: it finds those that were applied
// before, and will be again.
//
// Argo CD and Flux also apply unasked. Resets says whether, and how soon, they undo the size that
// intents give, and IntentResets the same of the intents themselves. Both weigh two things: whether
// Git has the field at all (ingit.go), and what the tool's settings make of a difference (timing.go).
package nextapply
