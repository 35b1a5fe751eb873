title: { home: Latest, search: Search, subscribe: Subscribe, profile: Your profile, desk: Your desk, authors: Authors, edit: Edit }
section: { travel: Travel, workshop: Workshop, garden: Garden, letters: Letters }
account:
    greeting: '{role, select, ROLE_EDITOR {Editor} other {Writer}} {name}'
    login: Log in
    logout: Log out
    return: Be yourself again
article:
    byline: 'By {name} on {day}, {minutes, plural, one {a minute} other {# minutes}} to read'
    comments: '{count, plural, =0 {No comments} one {One comment} other {# comments}}'
page:
    position: 'Page {number} of {last}, {count} in all'
    found: 'Found {count, plural, =0 {nothing} one {one article} other {# articles}}'
order:
    total: 'You pay {total, number, ::currency/EUR} from {start, date, long}.'
form: { send: Send, anywhere: Anywhere, summary_help: Leave it empty to use the first words. }
flash: { thanks: Thank you for writing., saved: It is saved., deleted: It is gone. }
