framework:
    secret: only-for-tests
    default_locale: en
    enabled_locales: [en, de, fr]
    set_content_language_from_locale: true
    http_method_override: true
    annotations: false
    csrf_protection: true
    form: { legacy_error_messages: false }
    router: { utf8: true }
    session:
        storage_factory_id: session.storage.factory.native
        handler_id: session.handler.native_file
        save_path: '%kernel.project_dir%/var/sessions'
        cookie_samesite: lax
    assets: { version: v3 }
    translator: { fallbacks: [en] }
    validation: { enable_annotations: true, email_validation_mode: html5, not_compromised_password: false }
    serializer: { enable_annotations: true, name_converter: serializer.name_converter.camel_case_to_snake_case }
    property_info: true
    web_link: true
    lock: false
    cache:
        pools:
            cache.doctrine: { adapter: cache.system }
            cache.figures: { adapter: cache.app, tags: true }
    messenger:
        reset_on_message: true
        transports:
            at_once: 'sync://'
        routing:
            Journal\Message\CommentPosted: at_once
    workflows:
        review:
            type: state_machine
            supports: Journal\Entity\Article
            marking_store: { type: method, property: state }
            places: [draft, submitted, published]
            transitions:
                submit: { from: draft, to: submitted, guard: 'is_granted("edit", subject)' }
                publish: { from: submitted, to: published, guard: 'is_granted("ROLE_EDITOR") and subject.getTags().count() > 0' }
                withdraw: { from: [submitted, published], to: draft }

twig:
    strict_variables: true
    form_themes: [bootstrap_5_layout.html.twig]
    globals: { site_name: Harbour Journal }
