security:
    enable_authenticator_manager: true
    password_hashers:
        Journal\Entity\Author: { algorithm: bcrypt, cost: 4 }
    providers:
        authors: { id: journal.user_provider }
    role_hierarchy:
        ROLE_WRITER: ROLE_USER
        ROLE_EDITOR: [ROLE_WRITER, ROLE_ALLOWED_TO_SWITCH]
    firewalls:
        api:
            pattern: ^/api/
            stateless: true
            custom_authenticators: [Journal\Security\TokenAuthenticator]
        main:
            lazy: true
            form_login: { login_path: login, check_path: login, default_target_path: desk, enable_csrf: true }
            logout: { path: logout, target: home, csrf_token_generator: security.csrf.token_manager }
            remember_me: { secret: '%kernel.secret%' }
            switch_user: true
    access_control:
        - { path: ^/api/, methods: [POST, PATCH, DELETE], roles: ROLE_WRITER }
        - { path: ^/../desk/authors, allow_if: '"ROLE_EDITOR" in role_names and request.isMethodSafe()' }
        - { path: ^/../(desk|profile), roles: ROLE_WRITER }
