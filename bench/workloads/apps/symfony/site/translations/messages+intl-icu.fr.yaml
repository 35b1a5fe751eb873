# What is missing falls back to English.
title: { home: À la une, search: Recherche }
section: { travel: Voyages, workshop: Atelier, garden: Jardin, letters: Courrier }
article:
    comments: '{count, plural, =0 {Aucun commentaire} one {Un commentaire} other {# commentaires}}'
page:
    position: 'Page {number} sur {last}, {count} en tout'
