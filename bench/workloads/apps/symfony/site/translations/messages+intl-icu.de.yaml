title: { home: Neuestes, search: Suche, subscribe: Abonnieren, profile: Ihr Profil, desk: Ihr Schreibtisch, authors: Autoren, edit: Bearbeiten }
section: { travel: Reisen, workshop: Werkstatt, garden: Garten, letters: Briefe }
account:
    greeting: '{role, select, ROLE_EDITOR {Redaktion} other {Feder}} {name}'
    login: Anmelden
    logout: Abmelden
article:
    byline: 'Von {name} am {day}, {minutes, plural, one {eine Minute} other {# Minuten}} Lesezeit'
    comments: '{count, plural, =0 {Keine Kommentare} one {Ein Kommentar} other {# Kommentare}}'
page:
    position: 'Seite {number} von {last}, insgesamt {count}'
    found: '{count, plural, =0 {Nichts} one {Ein Artikel} other {# Artikel}} gefunden'
order:
    total: 'Sie zahlen {total, number, ::currency/EUR} ab dem {start, date, long}.'
form: { send: Absenden, anywhere: Überall }
flash: { thanks: Danke für Ihre Zeilen., saved: Es ist gespeichert., deleted: Es ist gelöscht. }
