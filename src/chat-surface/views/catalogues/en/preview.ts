/** What a door measured. `bound` is `exact`, `least`, `none` or `unmeasured`. */
export const preview = {
  'file.created': 'created',
  'file.replaced': 'replaced',
  'file.deleted': 'deleted',
  'file.renamed': 'renamed to {to}',
  'file.secret-differs': 'Lines that read the same here differ in a masked value.',
  'file.altered': 'The old and new values of {names} differ.',
  'file.over': 'over a file of {size}',

  'measured.label': 'Measured where it will run',
  'measured.early': 'Measured before the earlier commands of this line run.',
  'measured.nothing': '{what}: not measured',
  'measured.delete':
    '{bound, select, unmeasured {Files that go: not measured} none {Nothing is there to delete} other {Deletes {bound, select, least {at least } other {}}{count, plural, one {# file} other {# files}} ({size})}}',
  'measured.overwrite':
    '{bound, select, unmeasured {Files written over: not measured} other {Writes over {bound, select, least {at least } other {}}{count, plural, one {# file} other {# files}} ({size})}}',
  'measured.unrecoverable':
    '{bound, select, unmeasured {What git cannot bring back: not measured} none {Git can bring all of it back} least {Git cannot bring back at least {count, number}} other {Git cannot bring back {count, number}}}',
  'measured.uncommitted':
    '{bound, select, unmeasured {Uncommitted changes: not measured} none {No uncommitted changes are lost} other {Loses uncommitted changes in {bound, select, least {at least } other {}}{count, plural, one {# file} other {# files}}}}',
  'measured.stashes':
    '{bound, select, unmeasured {Stashes: not measured} none {There is no such stash} other {Drops {bound, select, least {at least } other {}}{count, plural, one {# stash} other {# stashes}}}}',
  'measured.unmerged':
    '{bound, select, unmeasured {Unmerged commits: not measured} none {No commit is lost} other {Loses {bound, select, least {at least } other {}}{count, plural, one {# unmerged commit} other {# unmerged commits}}}}',
  'measured.push':
    '{how, select, deletes {Deletes {branch} on {remote}} forced {Force-pushes to {branch} on {remote}} other {Pushes to {branch} on {remote}}}',
  'measured.default':
    '{standing, select, yes {the default branch} likely {probably the default branch} other {not the default branch}}',
  'measured.tags':
    '{bound, select, none {There are no tags} other {Sends the tags that the remote lacks, of {bound, select, least {at least } other {}}{count, number} here}}',
  'measured.sent':
    '{bound, select, unmeasured {Commits sent: not measured} none {Sends no new commit} other {Sends {bound, select, least {at least } other {}}{count, plural, one {# commit} other {# commits}}}}',
  'measured.dropped':
    '{bound, select, unmeasured {Commits dropped: not measured} none {Drops no commit, as of the last fetch} other {Drops {bound, select, least {at least } other {}}{count, plural, one {# commit} other {# commits}}, as of the last fetch}}',
  'measured.task': '{more, select, true {The task {name} begins:} other {The task {name} runs:}}',
  'measured.script': '{more, select, true {{name} begins:} other {{name} holds:}}',
  'measured.publish': 'Publishes {what} to {registry}',
  'measured.context': '{program} context {name}',
  'measured.namespace': '{program} namespace {name}',
  'measured.workspace': '{program} workspace {name}',
  'measured.profile': '{program} profile {name}',
  'measured.region': '{program} region {name}',
  'measured.project': '{program} project {name}',
  'measured.account': '{program} account {name}',

  'drift.file': '{name} changed after this card was made.',
  'drift.folder': 'The folder {name} changed after this card was made.',
  'drift.task': 'The task {name} changed after this card was made.',
  'drift.input': 'Input arrived after this card was made.',
  'drift.commits': 'The commits of the push changed after this card was made.',
  'drift.loss': 'More unrecoverable work would have gone than this card shows.',
  'drift.destination': 'What it would act on changed after this card was made.',
  'drift.unmeasured': 'It could not be measured again before the start.',
};
