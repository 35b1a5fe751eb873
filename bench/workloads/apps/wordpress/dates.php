<?php

// A must-use plugin: what visitors write is dated by a count, so that the order of lists does not depend on the clock.
function next_date(): string
{
    update_option('dates_given', $count = (int) get_option('dates_given') + 1, false);
    return gmdate('Y-m-d H:i:s', gmmktime($count, 0, 0, 1, 1, 2022));
}

add_filter('preprocess_comment', fn(array $comment): array => array_fill_keys(['comment_date', 'comment_date_gmt'], next_date()) + $comment);
add_filter('wp_insert_post_data', fn(array $post): array => $post['post_status'] === 'publish' ? $post
    : array_fill_keys(['post_date', 'post_date_gmt', 'post_modified', 'post_modified_gmt'], next_date()) + $post);
