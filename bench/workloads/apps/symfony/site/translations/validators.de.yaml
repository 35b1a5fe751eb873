'Please do without "{{ word }}".': 'Bitte verzichten Sie auf „{{ word }}“.'
